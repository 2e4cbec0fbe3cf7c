package dev.fanfleet.launch.internal.image;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.ImagePull;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.HostPath;
import dev.fanfleet.launch.internal.script.ModuleLoad;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Runs an {@link ImagePull}. */
public final class ImagePuller {
    private static final String REPORT = "fanfleet-image ";

    private ImagePuller() {}

    /** Returns the image's absolute path. */
    public static String pull(ImagePull pull, Shell shell) {
        CommandResult result = shell.run(Command.builder("bash")
                .addArguments("-c", script(pull))
                .timeLimit(pull.timeLimit())
                .build());
        return result.stdout()
                .lines()
                .filter(line -> result.succeeded() && line.startsWith(REPORT))
                .map(line -> line.substring(REPORT.length()))
                .findFirst()
                .orElseThrow(() -> new FanfleetException("Pulling " + MessageText.quoted(pull.source()) + " into "
                        + MessageText.quoted(pull.directory()) + " failed on " + shell.name() + " with " + result));
    }

    private static String script(ImagePull pull) {
        List<String> lines = new ArrayList<>(List.of("set -e"));
        lines.addAll(ModuleLoad.render(pull.modules()));
        HostPath directory = HostPath.of(pull.directory());
        directory.variable().ifPresent(name -> lines.add(": \"${" + name + ":?is empty or not set}\""));
        lines.add("ff_directory=" + directory.toBash());
        lines.add("ff_name=" + fileName(pull));
        lines.add("ff_source=" + Bash.quote(pull.source()));
        lines.add("ff_options=(" + Bash.join(pull.options()) + ")");
        lines.add(Bash.fragment(ImagePuller.class, "pull.sh"));
        return String.join("\n", lines);
    }

    /** The end of the source, for people, and a hash of the request. Users keep these files, so the name must not change. */
    private static String fileName(ImagePull pull) {
        String label = pull.source()
                .replaceFirst("\\?.*", "")
                .replaceFirst("^.*/", "")
                .replaceFirst("\\.sif$", "")
                .replaceAll("[^\\w.-]+", "_")
                .replaceFirst("^[.-]+", "");
        String request = pull.source() + "\0" + String.join("\0", pull.options());
        String hash =
                UUID.nameUUIDFromBytes(request.getBytes(StandardCharsets.UTF_8)).toString();
        return (label.isEmpty() ? "image" : label.substring(0, Math.min(label.length(), 100))) + "-"
                + hash.substring(hash.lastIndexOf('-') + 1) + ".sif";
    }
}
