package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Another JVM that leases cards of a synthetic Gaudi node, one request for each line that it is sent. */
public final class Tenant implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;

    Tenant(Path directory) throws IOException {
        this(List.of(), System.getProperty("java.class.path"), directory);
    }

    Tenant(List<String> wrapper, String classPath, Path directory) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        Collections.addAll(
                command,
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                classPath,
                Tenant.class.getName(),
                directory.toString());
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        answers = process.inputReader(StandardCharsets.UTF_8);
    }

    /** The modules that it got and now holds, or the refusal. */
    String acquire(int count) throws IOException {
        send(Integer.toString(count));
        return answer();
    }

    void send(String request) throws IOException {
        process.getOutputStream().write((request + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    String answer() throws IOException {
        return answers.readLine();
    }

    long pid() {
        return process.pid();
    }

    /** Sends SIGKILL. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    public static Leases leases(Path directory) {
        return Leases.builder()
                .directory(directory)
                .inventory(Synthetic::gaudiNode)
                .build();
    }

    /** Drops the lease without closing it. */
    public static String take(Path directory, int count) {
        try {
            return Synthetic.modules(leases(directory)
                            .acquire(DeviceSelector.gaudi().count(count).build())
                            .selection())
                    .toString();
        } catch (FanfleetException e) {
            return e.getMessage().replace('\n', ' ');
        }
    }

    /** Leases over and over. Making a witness file fails if anyone else holds the same card. */
    static String churn(Path directory) throws IOException, InterruptedException {
        for (int round = 0; round < 30; round++) {
            try (Lease lease = leases(directory)
                    .acquire(DeviceSelector.gaudi().count(1 << (round % 3)).build(), Duration.ofMinutes(1))) {
                List<Path> witnesses = Synthetic.modules(lease.selection()).stream()
                        .map(module -> directory.resolve("witness" + module))
                        .toList();
                for (Path witness : witnesses) {
                    Files.createFile(witness);
                }
                Thread.sleep(10);
                for (Path witness : witnesses) {
                    Files.delete(witness);
                }
            }
        }
        return "alone every time";
    }

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            String answer = request.equals("churn") ? churn(directory) : take(directory, Integer.parseInt(request));
            System.gc();
            System.out.println(answer);
        }
    }
}
