package dev.fanfleet.launch.run.internal.engine;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.RunStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One process's view of a {@link VirtualCluster}. A test can step in after any call, and so kill the process there. */
final class VirtualRunner {
    /** As after {@code kill -9}, nothing that the process then does has any effect. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1L;
    }

    final List<Event> events = new CopyOnWriteArrayList<>();
    Consumer<String> beforeCall = call -> {};
    Consumer<String> afterCall = call -> {};
    private final VirtualCluster cluster;
    private final AtomicInteger calls = new AtomicInteger();
    private volatile boolean dead;

    VirtualRunner(VirtualCluster cluster) {
        this.cluster = cluster;
    }

    Run.Builder run() {
        return Run.builder()
                .name("train")
                .launch(Launch.builder()
                        .nodes(2)
                        .workingDirectory("/work")
                        .command("train")
                        .build())
                .addDatasets(cluster.supplies.stream()
                        .map(it -> watched(DatasetSupply.class, it))
                        .toArray(DatasetSupply[]::new))
                .retries(3)
                .retryPause(Duration.ofSeconds(2))
                .silenceLimit(Duration.ofSeconds(6));
    }

    RunOperation operation() {
        return operation(run());
    }

    RunOperation operation(Run.Builder builder) {
        Run run = builder.build();
        RunnerSettings settings = new RunnerSettings(
                cluster,
                new Events(events::add),
                Duration.ofSeconds(VirtualCluster.GO_AHEAD_LIMIT),
                Duration.ofMinutes(30),
                Duration.ofHours(1),
                Duration.ofSeconds(45));
        RunFiles files = new RunFiles(run, Shell.local(), settings.events());
        return new RunOperation(
                run, watched(RunStore.class, cluster), watched(RunJobs.class, cluster), files, settings);
    }

    int calls() {
        return calls.get();
    }

    void kill() {
        dead = true;
        throw new Killed();
    }

    /** Runs until the first call of this name has had its effect. */
    void runUntilKilledAfter(String name) {
        afterCall = call -> {
            if (call.equals(name)) {
                kill();
            }
        };
        assertThatThrownBy(() -> operation().run(false)).isInstanceOf(Killed.class);
    }

    private <T> T watched(Class<T> type, T target) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            boolean local = method.getName()
                    .matches("mount|describe|check|outliveRunner|statusInterval|toString|hashCode|equals");
            if (local) {
                return method.invoke(target, arguments);
            }
            if (dead) {
                throw new Killed();
            }
            beforeCall.accept(method.getName());
            Object result;
            try {
                result = method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            calls.incrementAndGet();
            afterCall.accept(method.getName());
            return result;
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
