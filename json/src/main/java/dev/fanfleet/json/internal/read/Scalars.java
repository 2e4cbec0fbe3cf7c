package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Readers of single values. */
public final class Scalars {
    public static final ValueReader<String> TEXT = text("string", "number", "boolean");
    public static final ValueReader<Integer> WHOLE_NUMBER = word("integer").map(Scalars::wholeNumber);
    public static final ValueReader<Double> NUMBER = word("number").map(Scalars::number);
    public static final ValueReader<Boolean> FLAG = word("boolean").map(Scalars::flag);
    public static final ValueReader<Size> SIZE = word("string").map(Size::parse);
    public static final ValueReader<Duration> TIME = word("string").map(Times::parse);
    public static final ValueReader<Instant> INSTANT = word("string").map(Scalars::instant);
    public static final ValueReader<Path> PATH = TEXT.map(Scalars::path);

    private Scalars() {}

    /** A constant by its name, in any case. */
    public static <T> ValueReader<T> oneOf(List<T> constants, Function<T, String> name) {
        List<String> names = constants.stream().map(name).toList();
        ValueReader<T> reader = word("string")
                .map(word -> constants.stream()
                        .filter(constant -> name.apply(constant).equalsIgnoreCase(word))
                        .findFirst()
                        .orElseThrow(() -> refusal("one of " + String.join(", ", names), word)));
        Supplier<ObjectNode> schema = () -> {
            ObjectNode choice = reader.schema();
            Stream.concat(names.stream(), names.stream().map(word -> word.toLowerCase(Locale.ROOT)))
                    .distinct()
                    .forEach(choice.putArray("enum")::add);
            return choice;
        };
        return ValueReader.of(schema, reader::read);
    }

    public static <T extends Enum<T>> ValueReader<T> oneOf(Class<T> type) {
        return oneOf(List.of(type.getEnumConstants()), Enum::name);
    }

    /** Text without what surrounds it. */
    public static ValueReader<String> word(String... schemaTypes) {
        return text(schemaTypes).map(Invisible::strip);
    }

    public static InvalidValueException refusal(String wanted, String given) {
        return new InvalidValueException("must be " + wanted + ", but is " + MessageText.quoted(given));
    }

    private static ValueReader<String> text(String... schemaTypes) {
        return ValueReader.of(() -> ValueReader.schemaOf(schemaTypes), (node, place) -> {
            if (node.isNull()) {
                return place.fault("has no value");
            }
            return node.isTextual()
                    ? Optional.of(node.textValue())
                    : place.fault(
                            "must be a single value. In YAML, text that holds \": \" or starts with [ or { needs quotes");
        });
    }

    private static int wholeNumber(String word) {
        try {
            return Integer.parseInt(word);
        } catch (NumberFormatException e) {
            throw refusal("a whole number in plain digits, at most " + Integer.MAX_VALUE, word);
        }
    }

    private static double number(String word) {
        if (!word.matches("-?\\d{1,20}(\\.\\d{1,20})?([eE][-+]?\\d{1,2})?")) {
            throw refusal("a number, such as 350 or 12.5", word);
        }
        return Double.parseDouble(word);
    }

    private static boolean flag(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw refusal("true or false", word);
        };
    }

    private static Path path(String text) {
        Require.name("a path", text);
        return text.equals("~") || text.startsWith("~/")
                ? Path.of(System.getProperty("user.home"), text.substring(1))
                : Path.of(text);
    }

    private static Instant instant(String word) {
        try {
            return Instant.parse(word);
        } catch (DateTimeException e) {
            throw refusal("a moment such as 2026-12-25T09:00:00Z", word);
        }
    }
}
