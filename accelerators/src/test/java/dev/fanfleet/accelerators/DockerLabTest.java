package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real docker client, against a stub of the engine on loopback that records the container asked for. */
@Tag("lab")
class DockerLabTest {
    private final AtomicReference<String> created = new AtomicReference<>();
    private HttpServer engine;

    @TempDir
    Path configuration;

    @BeforeEach
    void startEngine() throws IOException {
        engine = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        engine.createContext("/", this::answer);
        engine.start();
    }

    @AfterEach
    void stopEngine() {
        engine.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            if (path.endsWith("/containers/create")) {
                created.set(request);
            }
            exchange.getResponseHeaders().add("Api-Version", "1.44");
            if (path.endsWith("/_ping") || path.endsWith("/start")) {
                exchange.sendResponseHeaders(path.endsWith("/start") ? 204 : 200, -1);
                return;
            }
            byte[] body = "{\"Id\":\"c0ffee\",\"StatusCode\":0}".getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(path.endsWith("/create") ? 201 : 200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private String run(List<String> arguments) {
        Lab.run(
                Shell.local(),
                Command.builder("docker")
                        .removeEnvironment(
                                "DOCKER_HOST",
                                "DOCKER_CONTEXT",
                                "DOCKER_TLS_VERIFY",
                                "HTTP_PROXY",
                                "http_proxy",
                                "ALL_PROXY",
                                "all_proxy")
                        .addArguments(
                                "--config",
                                configuration.toString(),
                                "--host",
                                "tcp://127.0.0.1:" + engine.getAddress().getPort(),
                                "run",
                                "--detach",
                                "--pull=never")
                        .addArguments(arguments)
                        .addArguments("trainer")
                        .build());
        return created.get();
    }

    @Test
    void asksForExactlyTheSelectedGpus() {
        Selection gpus = DeviceSelector.nvidia().addIndices(3, 1).build().select(Synthetic.gpus(4));
        Selection slice = DeviceSelector.nvidia().migProfile("1g.5gb").build().select(Synthetic.migHost());

        assertThat(run(gpus.dockerArguments()))
                .containsOnlyOnce("DeviceIDs")
                .contains("\"Count\":0,\"DeviceIDs\":[\"GPU-3f\",\"GPU-1f\"]");
        assertThat(run(gpus.byIndex().dockerArguments())).contains("\"Count\":0,\"DeviceIDs\":[\"3\",\"1\"]");
        assertThat(run(slice.dockerArguments())).contains("\"Count\":0,\"DeviceIDs\":[\"MIG-b111\"]");
    }

    @Test
    void asksForTheHabanaRuntimeAndTheSelectedCards() {
        assertThat(run(DeviceSelector.gaudi()
                        .count(4)
                        .build()
                        .select(Synthetic.gaudiNode())
                        .dockerArguments()))
                .contains(
                        "\"Runtime\":\"habana\"",
                        "\"HABANA_VISIBLE_DEVICES=6,5,4,7\"",
                        "\"HABANA_VISIBLE_MODULES=0,1,2,3\"")
                .doesNotContain("DeviceIDs");
    }

    @Test
    void asksForWhatAnMpsClientNeeds() {
        Selection gpus = Synthetic.all(Synthetic.gpus(2));
        try (MpsDaemon daemon = Mps.builder().build().start(new FakeMpsHost(), gpus)) {
            Accelerator gpu = gpus.devices().get(1);
            String pipe = daemon.clientEnvironment(gpu).get("CUDA_MPS_PIPE_DIRECTORY");

            assertThat(run(daemon.dockerArguments(gpu)))
                    .contains(
                            "\"DeviceIDs\":[\"GPU-1f\"]",
                            "\"IpcMode\":\"host\"",
                            "\"User\":\"0:0\"",
                            "\"Binds\":[\"" + pipe + ":" + pipe + "\"]",
                            "\"CUDA_MPS_PIPE_DIRECTORY=" + pipe + "\"");
        }
    }
}
