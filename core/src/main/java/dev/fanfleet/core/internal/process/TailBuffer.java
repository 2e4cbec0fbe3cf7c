package dev.fanfleet.core.internal.process;

import java.util.Arrays;

/** Keeps the last {@code limit} bytes of a stream. */
final class TailBuffer {
    private final int limit;
    private byte[] ring = new byte[0];
    private long count;

    TailBuffer(int limit) {
        this.limit = limit;
    }

    void add(byte b) {
        if (count == ring.length && count < limit) {
            ring = Arrays.copyOf(ring, (int) Math.min(limit, 2 * count + 256));
        }
        ring[(int) (count++ % limit)] = b;
    }

    boolean truncated() {
        return count > limit;
    }

    byte[] bytes() {
        if (!truncated()) {
            return Arrays.copyOf(ring, (int) count);
        }
        int oldest = (int) (count % limit);
        byte[] bytes = Arrays.copyOfRange(ring, oldest, oldest + limit);
        System.arraycopy(ring, 0, bytes, limit - oldest, oldest);
        return bytes;
    }
}
