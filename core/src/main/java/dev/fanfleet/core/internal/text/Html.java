package dev.fanfleet.core.internal.text;

import java.util.Locale;
import java.util.stream.Stream;

/** The one place that quotes text for HTML and SVG, and the frame that gives every picture the same look. */
public final class Html {
    private static final String STYLE = Resources.text(Html.class, "card.css")
            .replaceAll("(?s)/\\*.*?\\*/", "")
            .replaceAll("\\s+", " ");

    private Html() {}

    /** Safe as element content and inside a quoted attribute. */
    public static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    /** Fills in a {@link String#format} template whatever the locale, and escapes every argument that is a string. */
    public static String format(String template, Object... arguments) {
        Stream<Object> escaped = Stream.of(arguments).map(value -> value instanceof String text ? escape(text) : value);
        return String.format(Locale.ROOT, template, escaped.toArray());
    }

    /** An element around plain text; {@code classes} are those of {@code card.css}, or empty. */
    public static String element(String tag, String classes, String text) {
        String attribute = classes.isEmpty() ? "" : " class=\"" + escape(classes) + "\"";
        return "<" + tag + attribute + ">" + escape(text) + "</" + tag + ">";
    }

    /** A bar that is filled to this share, from 0 to 1, in a tone of {@code card.css}. */
    public static String bar(double share, String tone) {
        return format(
                "<div class=\"ff-bar ff-plain\"><div class=\"%s\" style=\"width:%.0f%%\"></div></div>",
                tone, 100 * Math.min(1, share));
    }

    /** A self-contained card. The title is plain text; the body is HTML. */
    public static String card(String title, String body) {
        // The last two classes keep a notebook's MathJax from reading dollar signs as formulas.
        return "<div class=\"fanfleet tex2jax_ignore mathjax_ignore\"><style>" + STYLE + "</style>"
                + element("div", "ff-title", title) + body + "</div>";
    }
}
