package dev.fanfleet.samples;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.samples.service.HttpApi;
import dev.fanfleet.samples.service.MetricsListener;
import dev.fanfleet.samples.service.TrainingService;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Starts the training service, on a real tenancy and this machine's Slurm. */
public final class ServiceSample {
    private static final String USAGE = """
            Usage: samples/run service [--port N] [--config FILE] [--profile NAME] [--endpoint URL] [--ssh-user USER]

            Serves these on loopback until it is stopped, and prints its address and the token that callers need:

              POST /plan                a Multiattach in YAML; gives the plan with its fingerprint
              POST /apply/FINGERPRINT   the same YAML; applies exactly that plan, which any process may have shown
              POST /release             the same YAML; releases the share
              POST /jobs                a Launch in YAML; submits it to this machine's Slurm
              GET  /jobs/ID             its status
              GET  /metrics             for Prometheus

            The options other than --port are those of: samples/run share --help""";

    private ServiceSample() {}

    public static void main(String[] args) {
        System.exit(Options.exitCode("service", System.err, () -> {
            Options options = new Options(List.of(args), Set.of("--help"), Set.of("--port"));
            if (options.has("--help")) {
                System.out.println(USAGE);
            } else {
                serve(options);
            }
            return 0;
        }));
    }

    private static void serve(Options options) {
        String port = options.find("--port").orElse("0");
        if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 65_535) {
            throw new InvalidValueException("--port must be a number up to 65535.");
        }
        PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Listener listener = new MetricsListener(metrics);
        Slurm slurm = Slurm.builder(Shell.local()).listener(listener).build();
        String token = UUID.randomUUID().toString();
        try (OciStorage oci = options.storage()
                        .nodeShells(options::nodeShell)
                        .listener(listener)
                        .build();
                HttpApi api = new HttpApi(
                        new TrainingService(oci, slurm, metrics), metrics::scrape, Integer.parseInt(port), token)) {
            System.out.println("Listening on " + api.address() + " for the token " + token);
            Thread.currentThread().join();
        } catch (IOException e) {
            throw new FanfleetException("Cannot listen on port " + port + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
