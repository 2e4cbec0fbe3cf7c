package dev.fanfleet.core.internal.text;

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

    /** An element around plain text; {@code classes} are those of {@code card.css}, or empty. */
    public static String element(String tag, String classes, String text) {
        String attribute = classes.isEmpty() ? "" : " class=\"" + escape(classes) + "\"";
        return "<" + tag + attribute + ">" + escape(text) + "</" + tag + ">";
    }

    /** A self-contained card. The title is plain text; the body is HTML. */
    public static String card(String title, String body) {
        // The last two classes keep a notebook's MathJax from reading dollar signs as formulas.
        return "<div class=\"fanfleet tex2jax_ignore mathjax_ignore\"><style>" + STYLE + "</style>"
                + element("div", "ff-title", title) + body + "</div>";
    }
}
