package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.WaitTimeoutException;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LeasesTest {
    private static final DeviceSelector FOUR = DeviceSelector.gaudi().count(4).build();
    private static final DeviceSelector EIGHT = DeviceSelector.gaudi().count(8).build();

    @TempDir
    Path temporary;

    private Path directory;
    private Leases leases;

    @BeforeEach
    void start() {
        directory = temporary.resolve("leases");
        leases = Tenant.leases(directory);
    }

    private Leases leasesOf(Supplier<Inventory> host, Runnable onSleep) {
        return Leases.builder()
                .directory(directory)
                .inventory(host)
                .time(new VirtualTime(onSleep))
                .build();
    }

    @Test
    void aKilledHolderFreesItsDevices() throws IOException {
        try (Tenant other = new Tenant(directory)) {
            assertThat(other.acquire(4)).isEqualTo("[0, 1, 2, 3]");
            try (Lease mine = leases.acquire(FOUR)) {
                assertThat(Synthetic.modules(mine.selection())).containsExactly(4, 5, 6, 7);
                assertThatThrownBy(() -> leases.acquire(FOUR))
                        .hasMessageContainingAll(
                                "module 0: leased by process " + other.pid(), "module 4: leased by this process");
                try (Lease inherited =
                        leasesOf(Synthetic::gaudiNode, other::kill).acquire(FOUR, Duration.ofMinutes(1))) {
                    assertThat(Synthetic.modules(inherited.selection())).containsExactly(0, 1, 2, 3);
                }
            }
        }
    }

    @Test
    void competingProcessesAndThreadsNeverHoldTheSameCard() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (Tenant one = new Tenant(directory);
                Tenant two = new Tenant(directory);
                Tenant three = new Tenant(directory)) {
            List<Tenant> tenants = List.of(one, two, three);
            for (Tenant tenant : tenants) {
                assertThat(tenant.acquire(3)).contains("1, 2 or 4");
            }
            for (Tenant tenant : tenants) {
                tenant.send("churn");
            }
            Callable<String> churn = () -> Tenant.churn(directory);
            for (Future<String> thread : threads.invokeAll(List.of(churn, churn))) {
                assertThat(thread.get()).isEqualTo("alone every time");
            }
            for (Tenant tenant : tenants) {
                assertThat(tenant.answer()).isEqualTo("alone every time");
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aLookFromThisJvmOrAnotherClassLoaderDoesNotDropTheLock() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (Lease all = leases.acquire(EIGHT);
                URLClassLoader loader =
                        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
                Tenant other = new Tenant(directory)) {
            assertThat(Tenant.take(directory, 1)).contains("leased by this process");
            assertThat(loader.loadClass(Tenant.class.getName())
                            .getMethod("take", Path.class, int.class)
                            .invoke(null, directory, 1))
                    .asString()
                    .contains("leased by this process");

            assertThat(other.acquire(1))
                    .contains(
                            "none fits",
                            all.selection().devices().get(0) + ": leased by process "
                                    + ProcessHandle.current().pid());
        }
    }

    @Test
    void aSliceConflictsWithItsParentButNotWithItsSibling() {
        Leases sliced = leasesOf(Synthetic::migHost, () -> {});
        Leases whole = leasesOf(() -> Synthetic.host(Synthetic.gpu(1).uuid("GPU-bbbb")), () -> {});
        DeviceSelector any = DeviceSelector.nvidia().build();
        DeviceSelector small = DeviceSelector.nvidia().migProfile("1g.5gb").build();

        try (Lease first = sliced.acquire(small);
                Lease second = sliced.acquire(
                        DeviceSelector.nvidia().migProfile("3g.20gb").build())) {
            assertThat(Synthetic.ids(first.selection().devices())).containsExactly("MIG-b111");
            assertThat(Synthetic.ids(second.selection().devices())).containsExactly("MIG-b000");
            assertThatThrownBy(() -> whole.acquire(any)).hasMessageContaining("leased by");
        }
        try (Lease parent = whole.acquire(any)) {
            assertThat(Synthetic.ids(parent.selection().devices())).containsExactly("GPU-bbbb");
            assertThatThrownBy(() -> sliced.acquire(small)).hasMessageContaining("leased by");
        }
    }

    @Test
    void scatteredFreeCardsAreNoGroup() {
        try (Lease middle =
                leases.acquire(DeviceSelector.gaudi().addModules(3, 4).build())) {
            assertThat(middle.selection().warnings()).hasSize(1);
            assertThatThrownBy(() -> leases.acquire(FOUR)).hasMessageContaining("none of the groups");
        }
    }

    @Test
    void aWaitEndsAtItsLimitOrAtAnInterruptAndAHopelessOneAtOnce() {
        Leases waiting = leasesOf(Synthetic::gaudiNode, () -> {});
        Lease all = leases.acquire(EIGHT);

        assertThatThrownBy(() -> waiting.acquire(FOUR, Duration.ofSeconds(5)))
                .isInstanceOf(WaitTimeoutException.class)
                .hasMessageContainingAll("Waited 5 s", "leased by");
        assertThatThrownBy(
                        () -> waiting.acquire(DeviceSelector.gaudi().count(16).build(), Duration.ofSeconds(5)))
                .isInstanceOf(SelectionException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> leases.acquire(FOUR, Duration.ofHours(1)))
                .isInstanceOf(OperationInterruptedException.class);
        all.close();
        all.close();
        assertThat(Thread.interrupted()).isTrue();
        leases.acquire(EIGHT).close();
    }

    @Test
    void aWaitForLinkedGpusPassesOverFreeOnesThatAreNot() {
        Inventory host = Synthetic.linked(4, (a, b) -> b == 1 ? Link.nvLink(4) : Link.SYS);
        DeviceSelector pair =
                DeviceSelector.nvidia().count(2).minLink(Link.nvLink(1)).build();
        Lease first = leasesOf(() -> host, () -> {}).acquire(pair);

        try (Lease second = leasesOf(() -> host, first::close).acquire(pair, Duration.ofMinutes(1))) {
            assertThat(Synthetic.indices(second.selection())).containsExactly(0, 1);
        }
    }

    @Test
    void aWaitSeesADeviceBecomeIdle() {
        AtomicInteger load = new AtomicInteger(90);
        Leases waiting =
                leasesOf(() -> Synthetic.host(Synthetic.gpu(0).utilization(load.get())), () -> load.addAndGet(-30));

        try (Lease lease = waiting.acquire(DeviceSelector.nvidia().idle(true).build(), Duration.ofMinutes(1))) {
            assertThat(lease.selection().devices().get(0).utilization()).hasValue(0);
        }
    }

    @Test
    void readsVersionOneAndRefusesANewerOneWithoutKeepingAnything() throws IOException {
        Path file = Files.createDirectory(directory).resolve("Gaudi-module-3.lock");
        Files.writeString(file, "fanfleet-lease 2\n");
        assertThatThrownBy(() -> leases.acquire(EIGHT)).hasMessageContainingAll("lease format 2", "Upgrade");

        Files.writeString(file, "fanfleet-lease 1\npid=4242\nuser=ada\n");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE);
                FileLock lock = channel.lock();
                Tenant other = new Tenant(directory)) {
            assertThat(lock.isValid()).isTrue();
            assertThat(other.acquire(8)).contains("module 3: leased by process 4242 of ada");
        }
        leases.acquire(EIGHT).close();
    }

    @Test
    void linksAreNotFollowedAndOtherFilesAreNotWritten() throws IOException {
        Path notes = Files.writeString(temporary.resolve("notes"), "keep me");
        Path file = Files.createDirectory(directory).resolve("Gaudi-module-0.lock");

        Files.createSymbolicLink(file, notes);
        assertThatThrownBy(() -> leases.acquire(FOUR)).hasMessageContaining("symbolic link");
        Files.delete(file);
        Files.createLink(file, notes);
        assertThatThrownBy(() -> leases.acquire(FOUR)).hasMessageContaining("is not a lease file");
        assertThat(notes).hasContent("keep me");
        assertThat(Tenant.take(Files.createSymbolicLink(temporary.resolve("link"), directory), 1))
                .contains("symbolic link");
    }
}
