package dev.fanfleet.core.internal.value;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/** Argument checks. Each throws an {@link InvalidValueException} that names the field, the rule and the value. */
public final class Require {
    private static final int LONGEST_TEXT = 1 << 22;

    /** The longest path that Linux takes. */
    private static final int LONGEST_NAME = 4096;

    private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final String PASSABLE_RULE = "must not hold a NUL character or half a surrogate pair";

    private Require() {}

    /** The rule continues a sentence that starts with the field's name, as in "must be positive". */
    public static void that(boolean holds, String field, Object value, String rule) {
        if (!holds) {
            throw refusal(field, value, rule);
        }
    }

    public static InvalidValueException refusal(String field, Object value, String rule) {
        String shown = value instanceof String || value instanceof Path
                ? MessageText.quoted(value.toString())
                : value instanceof Duration duration
                        ? MessageText.duration(duration)
                        : MessageText.visible(value.toString());
        return new InvalidValueException(MessageText.visible(field) + " " + rule + ", but is " + shown);
    }

    public static void between(String field, long value, long least, long most) {
        that(value >= least && value <= most, field, value, "must be from " + least + " to " + most);
    }

    public static void positive(String field, long value) {
        that(value > 0, field, value, "must be positive");
    }

    public static void positive(String field, Duration value) {
        that(!value.isNegative() && !value.isZero(), field, value, "must be positive");
    }

    public static void atMost(String field, String value, int characters) {
        if (value.length() > characters) {
            throw refusal(field, value, "must be at most " + MessageText.count(characters, "character"));
        }
    }

    /** Text that can reach a process unchanged. */
    public static void passable(String field, String value) {
        atMost(field, value, LONGEST_TEXT);
        that(isPassable(value), field, value, PASSABLE_RULE);
    }

    /** Like {@link #passable}, and not empty. */
    public static void text(String field, String value) {
        that(!value.isEmpty(), field, value, "must not be empty");
        passable(field, value);
    }

    /** Text on one line. */
    public static void line(String field, String value) {
        text(field, value);
        that(
                value.chars().noneMatch(Character::isISOControl),
                field,
                value,
                "must not hold a line break or control character");
    }

    /** A name or path: one line, with no zero-width character and no space at either end. */
    public static void name(String field, String value) {
        atMost(field, value, LONGEST_NAME);
        line(field, value);
        that(
                Invisible.stripName(value).equals(value),
                field,
                value,
                "must have no invisible character, and no space at either end");
    }

    public static void absolutePath(String field, String value) {
        name(field, value);
        that(value.startsWith("/"), field, value, "must be an absolute path");
    }

    public static void variableName(String field, String name) {
        that(
                VARIABLE_NAME.matcher(name).matches(),
                "a name in " + field,
                // Someone who passed NAME=value as the name should not find the value in a log.
                name.replaceFirst("(?s)=.*", "=..."),
                "must be letters, digits and underscores, not starting with a digit");
    }

    /** Checks names and values without ever showing a value. */
    public static void environment(String field, Map<String, String> variables) {
        variables.forEach((name, value) -> {
            variableName(field, name);
            if (!isPassable(value)) {
                throw new InvalidValueException("the value of " + name + " in " + field + " " + PASSABLE_RULE);
            }
        });
    }

    private static boolean isPassable(String value) {
        return value.codePoints().noneMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE);
    }
}
