package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A simulator in virtual time, with helpers that send it requests. */
abstract class Fixture {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    final OciSimulator simulator = InProcess.simulator(OciSimulator.builder().clock(() -> now));
    final String volume = simulator.addVolume();
    final String node = simulator.addInstance(InstanceSpec.builder().build());

    record Answer(Response response) {
        /** The status, and after it the service code if it is an error. */
        String outcome() {
            return response.status() < 400 ? "" + response.status() : response.status() + " " + field("code");
        }

        String id() {
            assertThat(response.status()).as(response.body()).isEqualTo(200);
            return field("id");
        }

        String field(String name) {
            return json().path(name).asText();
        }

        List<String> each(String name) {
            List<String> values = new ArrayList<>();
            json().forEach(item -> values.add(item.path(name).asText()));
            return values;
        }

        String header(String name) {
            return response.headers().get(name);
        }

        JsonNode json() {
            try {
                return JSON.readTree(response.body());
            } catch (JsonProcessingException e) {
                throw new AssertionError(e);
            }
        }
    }

    void pass(int seconds) {
        now = now.plusSeconds(seconds);
    }

    void takes(Transition transition, int seconds) {
        simulator.latency(transition, Duration.ofSeconds(seconds));
    }

    String anotherNode() {
        return simulator.addInstances(1).get(0);
    }

    Answer send(String method, String path, Map<String, String> headers, String body) {
        return new Answer(InProcess.service(simulator).request(method, "/20160918/" + path, headers, body));
    }

    Answer get(String path) {
        return send("GET", path, Map.of(), "");
    }

    Answer list(String path) {
        return get(path + (path.contains("?") ? "&" : "?") + "compartmentId=" + simulator.compartmentId());
    }

    Answer delete(String path) {
        return send("DELETE", path, Map.of(), "");
    }

    Answer update(String volumeId, Object... fields) {
        return send("PUT", "volumes/" + volumeId, Map.of(), body(Map.of(), fields));
    }

    String volumeBody(Object... fields) {
        return body(
                Map.of(
                        "compartmentId",
                        simulator.compartmentId(),
                        "availabilityDomain",
                        simulator.availabilityDomain()),
                fields);
    }

    Answer create(Object... fields) {
        return send("POST", "volumes", Map.of(), volumeBody(fields));
    }

    Answer cloneOf(String sourceId, Object... fields) {
        Map<String, Object> defaults = Map.of(
                "compartmentId", simulator.compartmentId(), "sourceDetails", Map.of("type", "volume", "id", sourceId));
        return send("POST", "volumes", Map.of(), body(defaults, fields));
    }

    /** A shareable, read-only iSCSI attachment, unless the fields say otherwise. */
    Answer attach(String volumeId, String instanceId, Object... fields) {
        Map<String, Object> defaults = Map.of(
                "type",
                "iscsi",
                "volumeId",
                volumeId,
                "instanceId",
                instanceId,
                "isReadOnly",
                true,
                "isShareable",
                true);
        return send("POST", "volumeAttachments", Map.of(), body(defaults, fields));
    }

    static String body(Map<String, Object> defaults, Object... namesAndValues) {
        Map<String, Object> fields = new TreeMap<>(defaults);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            fields.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return JSON.valueToTree(fields).toString();
    }
}
