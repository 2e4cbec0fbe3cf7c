package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;

/** One value that a GPU should report. Only a value that is there, and of the right kind, can pass. */
record GpuField(Accelerator gpu, String name) {
    /** Whether the tool knows the field, and says that the GPU has no such thing. */
    boolean isUnsupported() {
        return cell().filter(text -> text.matches("(?i)\\[?(N/A|Not Supported)]?"))
                .isPresent();
    }

    boolean isMissing() {
        return cell().isEmpty();
    }

    Optional<Long> number() {
        return cell().filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
    }

    /** Judges a count, or a flag, which drivers print as 0 and 1 or as No and Yes. */
    Verdict judgeNumber(LongFunction<Verdict> judge) {
        return judgeText(text -> switch (text) {
            case "No" -> judge.apply(0);
            case "Yes" -> judge.apply(1);
            default -> number().map(judge::apply).orElseGet(() -> unreadable(text));
        });
    }

    Verdict judgeText(Function<String, Verdict> judge) {
        if (isUnsupported()) {
            return Verdict.notApplicable(name + " is not supported" + (gpu.migEnabled() ? " in MIG mode" : ""));
        }
        return cell().map(text -> text.matches("|\\[.*]|ERR!|Unknown Error") ? unreadable(text) : judge.apply(text))
                .orElseGet(() -> Verdict.couldNotCheck("the driver does not report " + name));
    }

    Verdict unreadable(String text) {
        return Verdict.couldNotCheck(name + " is " + MessageText.quoted(text));
    }

    private Optional<String> cell() {
        return Optional.ofNullable(gpu.properties().get(name));
    }
}
