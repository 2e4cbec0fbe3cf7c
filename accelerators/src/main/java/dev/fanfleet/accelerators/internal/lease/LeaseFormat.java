package dev.fanfleet.accelerators.internal.lease;

import dev.fanfleet.core.FanfleetException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of a lock file: a header with the version, then the last holder. Only the lock shows whether it is held now.
 */
final class LeaseFormat {
    private static final int VERSION = 1;
    static final String HEADER = "fanfleet-lease " + VERSION + "\n";

    private static final Pattern ANY_HEADER = Pattern.compile("fanfleet-lease (\\d{1,9})\n");
    private static final Pattern HOLDER = Pattern.compile("pid=(\\d+)\nuser=(\\P{Cntrl}*)\n");
    private static final int LONGEST = 512;

    private LeaseFormat() {}

    /** Also checks the header, so that we never overwrite an unrelated file through a hard link. */
    static String readHolder(Path path, FileChannel channel) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(LONGEST);
        channel.read(bytes, 0);
        String text = StandardCharsets.UTF_8.decode(bytes.flip()).toString();
        Matcher header = ANY_HEADER.matcher(text);
        // A crash of the host can leave a file that was never written out.
        if (!text.isEmpty() && !header.lookingAt()) {
            throw new FanfleetException(path + " is not a lease file. Remove it, or keep leases in another directory.");
        }
        if (!text.isEmpty() && Integer.parseInt(header.group(1)) != VERSION) {
            throw new FanfleetException(path + " has lease format " + header.group(1) + ", and this release reads only "
                    + VERSION + ". Upgrade Fanfleet to share this host.");
        }
        Matcher holder = HOLDER.matcher(text);
        return holder.find() ? "process " + holder.group(1) + " of " + holder.group(2) : "another process";
    }

    static void writeHolder(FileChannel channel) throws IOException {
        String text =
                HEADER + "pid=" + ProcessHandle.current().pid() + "\nuser=" + System.getProperty("user.name") + "\n";
        channel.truncate(channel.write(StandardCharsets.UTF_8.encode(text), 0));
    }
}
