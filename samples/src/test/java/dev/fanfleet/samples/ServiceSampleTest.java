package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fanfleet.launch.testing.FakeLauncher;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.samples.service.HttpApi;
import dev.fanfleet.samples.service.MetricsListener;
import dev.fanfleet.samples.service.TrainingService;
import dev.fanfleet.testkit.OciSimulator;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The service on the simulator and a fake launcher. */
class ServiceSampleTest {
    private final OciSimulator cloud = OciSimulator.start();
    private final FakeLauncher launcher = FakeLauncher.create();
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final OciStorage oci = OciStorage.builder()
            .configFile(cloud.configFile())
            .endpoint(cloud.endpoint())
            .settleTime(Duration.ZERO)
            .listener(new MetricsListener(metrics))
            .build();
    private HttpApi api;
    private Client client;

    private record Client(URI address, String token) {
        private static final HttpClient HTTP = HttpClient.newHttpClient();

        /** A request without a body is a GET. */
        String call(String path, String body, int status) throws IOException, InterruptedException {
            HttpResponse<String> response = HTTP.send(
                    HttpRequest.newBuilder(address.resolve(path))
                            .header("Authorization", "Bearer " + token)
                            .method(body.isEmpty() ? "GET" : "POST", HttpRequest.BodyPublishers.ofString(body))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
            return response.body();
        }

        JsonNode json(String path, String body) throws IOException, InterruptedException {
            return new ObjectMapper().readTree(call(path, body, 200));
        }
    }

    @BeforeEach
    void start() throws IOException {
        api = new HttpApi(new TrainingService(oci, launcher, metrics), metrics::scrape, 0, "throwaway");
        client = new Client(api.address(), "throwaway");
    }

    @AfterEach
    void stop() {
        api.close();
        oci.close();
        cloud.close();
    }

    @Test
    void appliesExactlyThePlanThatAnotherProcessShowed() throws Exception {
        List<String> nodes = cloud.addInstances(10);
        String pool = cloud.addInstancePool(nodes.subList(0, 9));
        String share = """
                name: run-42
                dataset: %s
                nodes: {instancePool: %s, compartment: %s}
                """.formatted(cloud.addVolume(), pool, cloud.compartmentId());
        JsonNode plan = planInAnotherProcess(share);
        String apply = "/apply/" + plan.get("fingerprint").asText();
        assertThat(plan.get("volumes")).hasSize(2);

        cloud.setMembers(pool, nodes);
        assertThat(client.call(apply, share, 409)).contains("not the plan that was approved");
        assertThat(cloud.leftovers()).isEmpty();

        cloud.setMembers(pool, nodes.subList(0, 9));
        assertThat(client.json(apply, share).get("cloneIds")).hasSize(1);
        assertThat(cloud.attachments()).hasSize(9);
        client.call("/release", share, 200);
        assertThat(cloud.leftovers()).isEmpty();
        assertThat(client.call("/metrics", "", 200))
                .contains(
                        "fanfleet_step_seconds_count{operation=\"apply\",step=\"attach\"} 1",
                        "fanfleet_events_total{kind=\"finished\",operation=\"release\"");
    }

    @Test
    void submitsAJobAndCountsItsEnd() throws Exception {
        String id = client.json("/jobs", "{torchrun: [train.py], nodes: 2, timeLimit: 4h}")
                .get("id")
                .asText();

        launcher.submitted().get(0).start("gpu-1", "gpu-2").fail(1, "torch.OutOfMemoryError: CUDA out of memory");

        assertThat(launcher.submitted().get(0).launch().nodes()).isEqualTo(2);
        assertThat(client.json("/jobs/" + id, "").get("cause").asText()).isEqualTo("GPU_OUT_OF_MEMORY");
        assertThat(client.call("/metrics", "", 200)).contains("fanfleet_jobs_ended_total{state=\"failed\"} 1");
    }

    @Test
    void refusesAMistakeAndACallerWithoutTheToken() throws Exception {
        assertThat(client.call("/jobs", "{command: [a], node: 2}", 400)).contains("Did you mean nodes?");
        new Client(api.address(), "other").call("/jobs", "command: [a]", 401);

        assertThat(launcher.submitted()).isEmpty();
    }

    private JsonNode planInAnotherProcess(String share) throws Exception {
        Process other = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ServiceSample.class.getName(),
                        "--config",
                        cloud.configFile().toString(),
                        "--endpoint",
                        cloud.endpoint().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            List<String> words = List.of(other.inputReader().readLine().split(" "));
            return new Client(URI.create(words.get(2)), words.get(words.size() - 1)).json("/plan", share);
        } finally {
            other.destroyForcibly();
        }
    }
}
