package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.DockerLab;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Apptainer, pulling from an archive that Docker saved and from a web server on loopback. */
@Tag("lab")
class ImagePullLabTest {
    @TempDir
    static Path site;

    private static byte[] sif;

    @TempDir
    Path home;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger downloads = new AtomicInteger();

    /** The server sends half of an image, and the rest once this is complete. */
    private final CompletableFuture<Void> secondHalf = new CompletableFuture<>();

    private HttpServer server;

    @BeforeAll
    static void makeImages() throws IOException {
        try (DockerLab docker = DockerLab.start()) {
            docker.docker("save", "--output", site + "/lab.tar", DockerLab.IMAGE);
        }
        Files.writeString(
                Files.createDirectory(site.resolve("modules")).resolve("runtime"),
                "#%Module\nprepend-path PATH {" + Lab.conda("apptainer") + "/bin}\n");
        sif = Files.readAllBytes(Path.of(archive().build().run(login(site))));
    }

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    @AfterEach
    void stopServer() {
        secondHalf.complete(null);
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(200, -1);
                return;
            }
            String path = exchange.getRequestURI().getPath();
            byte[] body = path.equals("/page") ? "<html>Sign in".getBytes(StandardCharsets.UTF_8) : sif;
            downloads.incrementAndGet();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body, 0, body.length / 2);
            exchange.getResponseBody().flush();
            secondHalf.join();
            if (!path.equals("/cut.sif")) {
                exchange.getResponseBody().write(body, body.length / 2, body.length - body.length / 2);
            }
        }
    }

    private static Shell login(Path home) {
        return command -> Shell.local()
                .run(command.toBuilder()
                        .putEnvironment("HOME", home.toString())
                        .putEnvironment("APPTAINER_CACHEDIR", home + "/cache")
                        .putEnvironment("MODULEPATH", site + "/modules")
                        .build());
    }

    private static ImagePull.Builder archive() {
        return ImagePull.builder()
                .source("docker-archive:" + site + "/lab.tar")
                .directory("~/my images")
                .addModules("runtime");
    }

    /** Without its cache, Apptainer writes straight to the file that it is given. */
    private ImagePull.Builder download(String name) {
        return archive()
                .source("http://127.0.0.1:" + server.getAddress().getPort() + "/" + name)
                .addOptions("--disable-cache");
    }

    private Future<String> start(ImagePull pull) {
        return threads.submit(() -> pull.run(login(home)));
    }

    /** Images, whole or not. */
    private List<Path> files() {
        try (Stream<Path> all = Files.walk(home)) {
            return all.filter(path -> path.startsWith(home.resolve("my images")))
                    .filter(path -> Files.isRegularFile(path) && path.toFile().length() > 0)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path awaitHalfAnImage() {
        until("half an image", () -> downloads.get() > 0 && !files().isEmpty());
        Path half = files().get(0);
        assertThat(half.getParent().getFileName().toString()).startsWith(".");
        return half;
    }

    private static List<ProcessHandle> processesThatName(String text) {
        return ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().commandLine().orElse("").contains(text))
                .toList();
    }

    @Test
    void aJobRunsInThePulledImageWithBindsThatOnlyItsHostKnows() throws IOException {
        String image = archive().build().run(login(home));
        Files.writeString(Files.createDirectory(home.resolve("data")).resolve("a"), "shard\n");
        Container container = Container.apptainer(image)
                .addReadOnlyBind("~/data", "/data")
                .addBind("$LOCAL/out", "/out")
                .build();
        Launch launch = sh("cat /data/a >/out/copy; touch /data/b || echo refused")
                .container(container)
                .workingDirectory(home + "/run")
                .addSetupLines(
                        "export HOME=" + home + " PATH=" + Lab.conda("apptainer") + "/bin:$PATH APPTAINER_NO_PRIVS=1",
                        "export LOCAL=\"$HOME/node disk\"",
                        "mkdir -p \"$LOCAL/out\"")
                .build();

        try (LocalLauncher local = LocalLauncher.builder().build()) {
            assertThat(lines(local.submit(launch), "refused")).hasSize(1);
        }
        assertThat(home.resolve("node disk/out/copy")).hasContent("shard");
    }

    @Test
    void callersAtTheSameTimeAndLaterShareOneDownload() throws Exception {
        ImagePull pull = download("torch.sif").build();
        Future<String> first = start(pull);
        awaitHalfAnImage();
        Future<String> second = start(pull);
        until("the second caller to wait", () -> processesThatName("/flock 9").size() == 1);

        secondHalf.complete(null);

        String image = first.get(1, TimeUnit.MINUTES);
        assertThat(List.of(second.get(1, TimeUnit.MINUTES), pull.run(login(home))))
                .containsOnly(image);
        assertThat(downloads).hasValue(1);
        assertThat(files()).containsExactly(Path.of(image));
        assertThat(Path.of(image)).hasBinaryContent(sif);
    }

    @Test
    void withoutLocksEachCallerPullsAndTheFileIsStillWhole() throws Exception {
        StubPrograms stubs = new StubPrograms(home);
        stubs.add("flock", "#!/bin/sh\necho 'flock: Function not implemented' >&2; exit 71\n");
        Shell withoutLocks = command -> login(home)
                .run(command.toBuilder()
                        .putEnvironment("PATH", stubs.directory + ":" + System.getenv("PATH"))
                        .build());
        ImagePull pull = download("torch.sif").build();
        Future<String> first = threads.submit(() -> pull.run(withoutLocks));
        Future<String> second = threads.submit(() -> pull.run(withoutLocks));
        until("two downloads", () -> downloads.get() == 2);

        secondHalf.complete(null);

        assertThat(first.get(1, TimeUnit.MINUTES)).isEqualTo(second.get(1, TimeUnit.MINUTES));
        assertThat(files()).containsExactly(Path.of(first.get()));
        assertThat(Path.of(first.get())).hasBinaryContent(sif);
    }

    @Test
    void anInterruptOrTheTimeLimitLeavesNothing() {
        Future<String> interrupted = start(download("torch.sif").build());
        Path half = Objects.requireNonNull(awaitHalfAnImage().getParent());

        interrupted.cancel(true);

        until("the clean-up", () -> !Files.exists(half));
        assertThatThrownBy(() -> download("torch.sif")
                        .timeLimit(Duration.ofSeconds(2))
                        .build()
                        .run(login(home)))
                .isInstanceOf(CommandTimeoutException.class);
        assertThat(files()).isEmpty();
    }

    @Test
    void theNextPullClearsWhatAKilledOneLeft() {
        ImagePull pull = download("torch.sif").build();
        Future<String> killed = start(pull);
        Path half = awaitHalfAnImage();

        for (ProcessHandle runtime : processesThatName(half.toString())) {
            runtime.parent().orElseThrow().destroyForcibly();
            runtime.destroyForcibly();
        }

        assertThatThrownBy(() -> killed.get(1, TimeUnit.MINUTES)).hasCauseInstanceOf(FanfleetException.class);
        assertThat(files()).containsExactly(half);
        secondHalf.complete(null);
        Path image = Path.of(pull.run(login(home)));
        assertThat(files()).containsExactly(image);
        assertThat(image).hasBinaryContent(sif);
    }

    @Test
    void aFailureGivesItsCauseAndLeavesNothing() {
        secondHalf.complete(null);

        assertFails(download("cut.sif"), "unexpected EOF");
        assertFails(download("page"), "not a SIF image");
        assertFails(archive().source("docker-archive:" + site + "/lost.tar"), "no such file");
        assertFails(archive().addModules("no/such-module"), "no/such-module");
        assertFails(archive().directory("$NO_SUCH_DISK/images"), "NO_SUCH_DISK: is empty or not set");
    }

    private void assertFails(ImagePull.Builder pull, String cause) {
        assertThatThrownBy(() -> pull.build().run(login(home)))
                .isInstanceOf(FanfleetException.class)
                .hasMessageContaining(cause);
        assertThat(files()).isEmpty();
    }
}
