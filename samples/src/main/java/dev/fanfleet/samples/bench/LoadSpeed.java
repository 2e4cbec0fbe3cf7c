package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.DiskLab;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Loads a directory, and copies it with {@code tar | ssh tar}, in turns: the same files, sshd and kind of disk. Needs root. */
final class LoadSpeed implements AutoCloseable {
    private static final int ROUNDS = 3;
    private static final int FILES_FOR_ONE_ROUND = 500_000;
    private static final int FILES_PER_FOLDER = 1000;
    private static final String PLAIN_COPY = """
            set -o pipefail
            tar -c -f - -C "$0" . | ssh -F /dev/null -p "$1" -i "$2" -o UserKnownHostsFile="$3" root@127.0.0.1 \\
              'tar -x -f - -C /mnt && umount /mnt'
            """;
    private static final String CHECK = """
            mount -o ro,loop,nouuid "$0" /mnt && cd /mnt && sha256sum --check --strict --quiet .fanfleet-manifest &&
              grep -c '^# size' .fanfleet-manifest
            """;

    private final OciSimulator cloud = OciSimulator.start();
    private final DiskLab disks = DiskLab.behind(cloud);
    private final String loader = cloud.addInstances(1).get(0);
    private final Path data = Lab.newDirectory("load");

    record Round(Duration plain, LoadClient.Result load) {
        double ratio() {
            return (double) load.data().toNanos() / plain.toNanos();
        }
    }

    private LoadSpeed() {}

    /** The rounds, by their ratio. */
    static List<Round> measure(int files, int bytesEach) throws IOException {
        try (LoadSpeed bench = new LoadSpeed()) {
            bench.write(files, bytesEach);
            List<Round> rounds = new ArrayList<>();
            for (int round = 0; round < (files < FILES_FOR_ONE_ROUND ? ROUNDS : 1); round++) {
                rounds.add(new Round(bench.copy(), bench.load("round-" + round)));
            }
            bench.requireWhole(rounds.get(0).load().datasetId(), files);
            rounds.sort(Comparator.comparing(Round::ratio));
            return rounds;
        }
    }

    private void write(int files, int bytesEach) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        byte[] content = new byte[bytesEach];
        for (int file = 0; file < files; file++) {
            Path folder = data.resolve("folder-" + file / FILES_PER_FOLDER);
            if (file % FILES_PER_FOLDER == 0) {
                Files.createDirectory(folder);
            }
            random.nextBytes(content);
            Files.write(folder.resolve("file-" + file), content);
        }
    }

    private Duration copy() {
        String attachment = cloud.addWriter(cloud.addVolume(), loader);
        disks.run(loader, "mkfs.xfs -q -b size=4096 /dev/loop[0-9]*; mount /dev/loop[0-9]* /mnt; sync -f /tmp");
        Ssh ssh = disks.ssh(loader);
        long start = System.nanoTime();
        run(
                "bash",
                "-c",
                PLAIN_COPY,
                "" + data,
                "" + ssh.port().orElseThrow(),
                "" + ssh.identityFile().orElseThrow(),
                "" + ssh.knownHostsFile().orElseThrow());
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        cloud.detach(attachment);
        return time;
    }

    private LoadClient.Result load(String name) {
        disks.run(loader, "sync -f /tmp");
        return LoadClient.run(cloud, loader, disks.ssh(loader), data, name);
    }

    private void requireWhole(String datasetId, int files) {
        String listed = run("unshare", "--mount", "bash", "-c", CHECK, "" + disks.image(datasetId));
        if (Integer.parseInt(listed.strip()) != files) {
            throw new IllegalStateException("The run does not count: the manifest lists " + listed.strip() + " files");
        }
    }

    private static String run(String program, String... arguments) {
        return Lab.run(
                Shell.local(),
                Command.builder(program)
                        .addArguments(arguments)
                        .timeLimit(Duration.ofMinutes(30))
                        .build());
    }

    @Override
    public void close() {
        try (cloud;
                disks) {
            Lab.delete(data);
        }
    }
}
