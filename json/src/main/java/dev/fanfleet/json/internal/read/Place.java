package dev.fanfleet.json.internal.read;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A place in a document, such as {@code launch.mounts[0].path}, and the faults found in the whole document. */
public record Place(String path, List<String> faults) {
    private static final int MOST_SHOWN = 30;

    public static Place root() {
        return new Place("", new ArrayList<>());
    }

    public Place field(String name) {
        return new Place((path.isEmpty() ? "" : path + ".") + MessageText.visible(name), faults);
    }

    public Place element(int index) {
        return new Place(path + "[" + index + "]", faults);
    }

    /** Notes a fault, and gives no value. */
    public <T> Optional<T> fault(String message) {
        faults.add(path.isEmpty() ? message : path + ": " + message);
        return Optional.empty();
    }

    public void requireNoFault(String what) {
        if (!faults.isEmpty()) {
            throw new InvalidValueException("Cannot read the " + what + ":"
                    + faults.stream()
                            .limit(MOST_SHOWN)
                            .map(fault -> "\n  " + fault)
                            .collect(Collectors.joining())
                    + (faults.size() > MOST_SHOWN ? "\n  and " + (faults.size() - MOST_SHOWN) + " more" : ""));
        }
    }
}
