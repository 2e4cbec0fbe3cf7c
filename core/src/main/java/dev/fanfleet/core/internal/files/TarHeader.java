package dev.fanfleet.core.internal.files;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Headers in GNU tar's format, which takes names of any bytes and length, and files of any size. */
final class TarHeader {
    static final int BLOCK = 512;
    private static final int NAME_LENGTH = 100;
    private static final long LARGEST_OCTAL = (1L << 33) - 1;

    private TarHeader() {}

    static byte[] of(FileEntry entry) {
        char type = switch (entry.kind()) {
            case FILE -> '0';
            case HARD_LINK -> '1';
            case SYMBOLIC_LINK -> '2';
            case DIRECTORY -> '5';
        };
        ByteArrayOutputStream blocks = new ByteArrayOutputStream();
        writeIfLong(blocks, 'K', entry.target());
        writeIfLong(blocks, 'L', entry.name());
        String mode = octal(entry.mode(), 7);
        blocks.writeBytes(block(entry.name(), mode, entry.dataSize(), entry.modified(), type, entry.target()));
        return blocks.toByteArray();
    }

    /** The zeros that fill the last block of so many bytes. */
    static byte[] padding(long size) {
        return new byte[Math.floorMod(-size, BLOCK)];
    }

    private static void writeIfLong(ByteArrayOutputStream blocks, char type, String name) {
        if (name.length() > NAME_LENGTH) {
            byte[] data = (name + "\0").getBytes(StandardCharsets.ISO_8859_1);
            blocks.writeBytes(block("././@LongLink", "0000644", data.length, 0, type, ""));
            blocks.writeBytes(data);
            blocks.writeBytes(padding(data.length));
        }
    }

    private static byte[] block(String name, String mode, long size, long modified, char type, String target) {
        ByteBuffer block = ByteBuffer.allocate(BLOCK);
        text(block, 0, name);
        text(block, 100, mode);
        text(block, 108, "0000000"); // owner
        text(block, 116, "0000000"); // group
        number(block, 124, size);
        number(block, 136, modified);
        text(block, 148, " ".repeat(8)); // what the checksum counts in its own place
        block.put(156, (byte) type);
        text(block, 157, target);
        text(block, 257, "ustar  ");
        int checksum = 0;
        for (byte b : block.array()) {
            checksum += b & 0xff;
        }
        text(block, 148, octal(checksum, 6) + "\0");
        return block.array();
    }

    private static void text(ByteBuffer block, int offset, String text) {
        block.put(offset, text.getBytes(StandardCharsets.ISO_8859_1), 0, Math.min(text.length(), NAME_LENGTH));
    }

    /** Twelve bytes: octal while that fits, and binary behind a set top bit from 8 GiB. */
    private static void number(ByteBuffer block, int offset, long value) {
        if (value <= LARGEST_OCTAL) {
            text(block, offset, octal(value, 11));
        } else {
            block.put(offset, (byte) 0x80).putLong(offset + 4, value);
        }
    }

    private static String octal(long value, int digits) {
        String octal = Long.toOctalString(value);
        return "0".repeat(digits - octal.length()) + octal;
    }
}
