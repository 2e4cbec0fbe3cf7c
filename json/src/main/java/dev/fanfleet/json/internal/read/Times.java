package dev.fanfleet.json.internal.read;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as people write them, such as {@code 4h} or {@code 1h30m}. */
public final class Times {
    private static final Pattern PART = Pattern.compile("\\G(\\d{1,19}(?:\\.\\d{1,9})?) *([a-zA-Z]+) *");
    private static final Pattern CLOCK = Pattern.compile("(?:(\\d{1,9})-)?(\\d{1,9}):([0-5]\\d):([0-5]\\d)");
    private static final List<Unit> UNITS = List.of(
            new Unit("d", "(?i)d|days?", Duration.ofDays(1)),
            new Unit("h", "(?i)h|hrs?|hours?", Duration.ofHours(1)),
            new Unit("m", "m|(?i)mins?|minutes?", Duration.ofMinutes(1)), // a capital M could be months
            new Unit("s", "(?i)s|secs?|seconds?", Duration.ofSeconds(1)),
            new Unit("ms", "ms", Duration.ofMillis(1)),
            new Unit("ns", "ns", Duration.ofNanos(1)));

    private record Unit(String symbol, String names, Duration length) {}

    private Times() {}

    /** Also takes ISO 8601 and Slurm's full forms. {@code 90} and {@code 4:00} mean different times to different people. */
    static Duration parse(String text) {
        Require.atMost("a time", text, 100);
        Matcher clock = CLOCK.matcher(text);
        try {
            if (clock.matches()) {
                return sum(clock.replaceFirst("0$1d$2h$3m$4s"));
            }
            return text.startsWith("P") ? Duration.parse(text) : text.equals("0") ? Duration.ZERO : sum(text);
        } catch (DateTimeException | ArithmeticException e) {
            throw refusal(text);
        }
    }

    public static String format(Duration time) {
        StringBuilder text = new StringBuilder();
        Duration rest = time;
        for (Unit unit : UNITS) {
            long count = rest.dividedBy(unit.length());
            rest = rest.minus(unit.length().multipliedBy(count));
            text.append(count == 0 ? "" : count + unit.symbol());
        }
        return time.isZero() ? "0s" : text.toString();
    }

    private static Duration sum(String text) {
        Matcher part = PART.matcher(text);
        Duration sum = Duration.ZERO;
        int end = 0;
        for (; part.find(); end = part.end()) {
            Duration unit = UNITS.stream()
                    .filter(known -> part.group(2).matches(known.names()))
                    .findFirst()
                    .orElseThrow(() -> refusal(text))
                    .length();
            BigDecimal count = new BigDecimal(part.group(1));
            sum = sum.plus(unit.multipliedBy(count.unscaledValue().longValueExact())
                    .dividedBy((long) Math.pow(10, count.scale())));
        }
        if (end == 0 || end < text.length()) {
            throw refusal(text);
        }
        return sum;
    }

    private static InvalidValueException refusal(String text) {
        return Scalars.refusal("a time with units, such as 90s, 1h30m or 2d", text);
    }
}
