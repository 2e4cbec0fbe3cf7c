package dev.fanfleet.core.internal.process;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Separates one output stream of {@link ShellBootstrap} into login noise and the command's output, which is between two
 * markers.
 */
final class DelimitedOutput {
    private static final int NOISE_LIMIT = 4096;

    private final InputStream source;
    private final byte[] marker;
    private final TailBuffer noise = new TailBuffer(NOISE_LIMIT);
    final TailBuffer output;
    private final byte[] buffer = new byte[16_384];
    private final List<Integer> markedNumbers = new ArrayList<>();
    private int matched;
    private int number;

    DelimitedOutput(InputStream source, String nonce, int limit) {
        this.source = source;
        this.marker = ("@" + nonce + ":").getBytes(StandardCharsets.US_ASCII);
        this.output = new TailBuffer(limit);
    }

    /**
     * Reads what is available, and returns whether there was anything. It never blocks, so a daemon that inherited the
     * pipe cannot hang the thread.
     */
    boolean poll() throws IOException {
        int available = ended() ? 0 : Math.min(source.available(), buffer.length);
        int read = available == 0 ? 0 : source.read(buffer, 0, available);
        for (int i = 0; i < read && !ended(); i++) {
            accept(buffer[i]);
        }
        return read > 0;
    }

    private void accept(byte b) {
        if (matched == marker.length) {
            acceptNumber(b);
            return;
        }
        TailBuffer destination = began() ? output : noise;
        if (b != marker[matched]) {
            for (int i = 0; i < matched; i++) {
                destination.add(marker[i]);
            }
            matched = 0; // the marker's first byte occurs in it only once, so no overlap is missed
        }
        if (b == marker[matched]) {
            matched++;
        } else {
            destination.add(b);
        }
    }

    private void acceptNumber(byte b) {
        if (b >= '0' && b <= '9') {
            number = 10 * number + (b - '0');
        } else {
            markedNumbers.add(number);
            number = 0;
            matched = 0;
        }
    }

    boolean began() {
        return !markedNumbers.isEmpty();
    }

    boolean ended() {
        return markedNumbers.size() == 2;
    }

    int processId() {
        return markedNumbers.get(0);
    }

    int exitCode() {
        return markedNumbers.get(1);
    }

    String noise() {
        return new String(noise.bytes(), StandardCharsets.UTF_8);
    }
}
