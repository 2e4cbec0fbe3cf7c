package dev.fanfleet.core.internal.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of a file or folder on a host, parents first. The list stays in a temporary file there, and is read in pages. */
final class RemoteListing implements Closeable {
    /**
     * @param type as find prints it: f, d, l, or another letter for a device, pipe or socket. X is a folder that
     *     cannot be read
     * @param name raw: "." for the top, and otherwise starting with "./"
     * @param modified in seconds, with a fraction
     */
    record Entry(char type, int mode, long size, String modified, String name, String linkTarget) {}

    private static final int LONGEST_FIELD = 65_536;

    private final TransferScript script;
    private final String file;
    private int pagesRead;
    private byte[] page = new byte[0];
    private int position;

    RemoteListing(TransferScript script, String source) {
        this.script = script;
        this.file = new String(script.run("list", source), StandardCharsets.UTF_8);
    }

    /** Goes back to the first entry. */
    void rewind() {
        pagesRead = 0;
        position = page.length;
    }

    /** The next entry, or null at the end. */
    @Nullable
    Entry next() throws IOException {
        if (!hasMore()) {
            return null;
        }
        String[] fields = field().split(" ", 5);
        if (fields.length < 5
                || !String.join(" ", List.of(fields).subList(0, 4))
                        .matches("\\w [0-7]{1,4} \\d{1,18} -?\\d{1,12}(\\.\\d+)?")) {
            throw new IOException("the host's list of files cannot be read. It needs GNU find");
        }
        return new Entry(
                fields[0].charAt(0),
                Integer.parseInt(fields[1], 8),
                Long.parseLong(fields[2]),
                fields[3],
                fields[4].isEmpty() ? "." : "./" + fields[4],
                field());
    }

    @Override
    public void close() {
        script.cleanUp("remove", file);
    }

    private String field() throws IOException {
        StringBuilder field = new StringBuilder();
        while (hasMore() && field.length() < LONGEST_FIELD) {
            byte next = page[position++];
            if (next == 0) {
                return field.toString();
            }
            field.append((char) (next & 0xff));
        }
        throw new IOException("the host's list of files is cut short");
    }

    private boolean hasMore() {
        if (position == page.length && (pagesRead == 0 || page.length == TransferScript.CHUNK_BYTES)) {
            page = script.run("read_list", file, Integer.toString(pagesRead++));
            position = 0;
        }
        return position < page.length;
    }
}
