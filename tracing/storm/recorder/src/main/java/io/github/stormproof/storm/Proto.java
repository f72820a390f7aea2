package io.github.stormproof.storm;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing buffer of protobuf fields. A protobuf library here could clash with the one in the user's jar. */
final class Proto {
    private static final int VARINT = 0;
    private static final int FIXED64 = 1;
    private static final int BYTES = 2;
    private static final int FIXED32 = 5;
    private static final int LONGEST_VARINT = 10;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] data = new byte[256];
    private int size;

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    static int sizeOfVarint(long value) {
        return (63 - Long.numberOfLeadingZeros(value | 1)) / 7 + 1;
    }

    Proto number(int field, long value) {
        varint(field << 3 | VARINT);
        return varint(value);
    }

    Proto fixed32(int field, int value) {
        varint(field << 3 | FIXED32);
        return bigEndian(Integer.reverseBytes(value));
    }

    Proto fixed64(int field, long value) {
        varint(field << 3 | FIXED64);
        return bigEndian(Long.reverseBytes(value));
    }

    Proto text(int field, String value) {
        byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
        return header(field, utf8.length).append(utf8, utf8.length);
    }

    /** Starts a field whose content, of the given size, the caller appends. */
    Proto header(int field, int length) {
        varint(field << 3 | BYTES);
        return varint(length);
    }

    /** Starts a message of unknown size. Returns what {@link #end} needs. */
    int begin(int field) {
        return header(field, 0).size;
    }

    void end(int begun) {
        int length = size - begun;
        int extra = sizeOfVarint(length) - 1;
        if (extra > 0) {
            reserve(extra);
            System.arraycopy(data, begun, data, begun + extra, length);
        }
        size = begun - 1;
        varint(length);
        size += length;
    }

    Proto bigEndian(int value) {
        reserve(Integer.BYTES);
        INTS.set(data, size, value);
        size += Integer.BYTES;
        return this;
    }

    Proto bigEndian(long value) {
        reserve(Long.BYTES);
        LONGS.set(data, size, value);
        size += Long.BYTES;
        return this;
    }

    Proto append(Proto other) {
        return append(other.data, other.size);
    }

    private Proto append(byte[] bytes, int length) {
        reserve(length);
        System.arraycopy(bytes, 0, data, size, length);
        size += length;
        return this;
    }

    private Proto varint(long value) {
        reserve(LONGEST_VARINT);
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            data[size++] = (byte) (rest | 0x80);
        }
        data[size++] = (byte) rest;
        return this;
    }

    private void reserve(int more) {
        if (size + more > data.length) {
            data = Arrays.copyOf(data, 2 * (size + more));
        }
    }

    /** Writes the buffer, whose first four bytes are kept free for the length of the rest. */
    void writeFrame(OutputStream out) throws IOException {
        INTS.set(data, 0, size - Integer.BYTES);
        out.write(data, 0, size);
    }
}
