package dev.fanfleet.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.internal.event.Events;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListenerTest {
    @Test
    void printingThinsProgressButNeverWarnings() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        Events events = new Events(Listener.printing(new PrintStream(printed, true, UTF_8)));

        for (int done = 1; done <= 1000; done++) {
            events.emit(Event.builder(Event.Kind.PROGRESS, "attach", done + " of 1000")
                    .completed(done)
                    .total(1000)
                    .build());
        }
        events.warning("attach", "one path only");

        assertThat(printed.toString(UTF_8).lines())
                .hasSize(12)
                .endsWith("[attach] 1000 of 1000", "[attach] warning: one path only");
    }

    @Test
    void aListenerThatThrowsStopsNothing() {
        List<String> heard = new ArrayList<>();
        Events events = new Events(event -> {
            heard.add(event.message());
            throw new AssertionError("broken listener");
        });

        events.started("clone", "first");
        events.finished("clone", "second");

        assertThat(heard).containsExactly("first", "second");
    }
}
