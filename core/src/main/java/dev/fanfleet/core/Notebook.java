package dev.fanfleet.core;

import static java.util.Objects.requireNonNull;

import dev.fanfleet.core.internal.event.ProgressDisplay;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A notebook's displays, which can be updated in place. In IJava, {@code eval(Notebook.ijavaSetUp())} makes one, in the
 * variable {@code notebook}. For another kernel use {@link #of}. Thread-safe.
 */
public final class Notebook {
    /** Each module's packages, by one of its classes. */
    private static final Map<String, List<String>> PACKAGES = Map.of(
            "accelerators/Inventory", List.of("accelerators"),
            "launch/Launch", List.of("launch", "launch.preflight", "launch.run", "launch.watch"),
            "oci/storage/OciStorage", List.of("oci.storage"),
            "json/Json", List.of("json"),
            "testkit/OciSimulator", List.of("testkit"));

    private final UnaryOperator<String> display;
    private final BiConsumer<String, String> update;
    private final Listener progress;

    private Notebook(UnaryOperator<String> display, BiConsumer<String, String> update, IntSupplier cell) {
        this.display = display;
        this.update = update;
        this.progress = new ProgressDisplay(this::newDisplay, cell, Timekeeper.SYSTEM);
    }

    /**
     * A notebook that uses these calls of its kernel.
     *
     * @param display shows HTML in the running cell, and gives the display's id
     * @param update takes such an id, and the HTML that replaces that display
     * @param cell gives a number that changes whenever another cell starts
     */
    public static Notebook of(UnaryOperator<String> display, BiConsumer<String, String> update, IntSupplier cell) {
        return new Notebook(
                requireNonNull(display, "display"), requireNonNull(update, "update"), requireNonNull(cell, "cell"));
    }

    /**
     * Code for IJava's {@code eval}. It imports Fanfleet's packages and {@code java.time} and {@code java.nio.file}, has each
     * cell's last value drawn if it is {@link Renderable}, and makes the variable {@code notebook}.
     */
    public static String ijavaSetUp() {
        String imports = PACKAGES.entrySet().stream()
                .filter(module ->
                        Notebook.class.getClassLoader().getResource("dev/fanfleet/" + module.getKey() + ".class")
                                != null)
                .flatMap(module -> module.getValue().stream())
                .sorted()
                .map(name -> "import dev.fanfleet." + name + ".*;\n")
                .collect(Collectors.joining());
        return imports + Resources.text(Notebook.class, "ijava.jsh");
    }

    /** A listener that shows a cell's events in one display, with a bar for each step. Give it to all that takes a listener. */
    public Listener progress() {
        return progress;
    }

    /** A display that appears in the running cell with the first HTML that it is given. Later HTML replaces that. */
    public Consumer<String> newDisplay() {
        return new Consumer<>() {
            private @Nullable String id;

            @Override
            public synchronized void accept(String html) {
                if (id == null) {
                    id = display.apply(html);
                } else {
                    update.accept(id, html);
                }
            }
        };
    }
}
