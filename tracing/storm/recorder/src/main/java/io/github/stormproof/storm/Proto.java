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
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] data;
    private int size;

    Proto(int capacity) {
        data = new byte[capacity];
    }

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    /** These two are for fields numbered below 16. */
    static int sizeOfNumber(long value) {
        return 1 + sizeOfVarint(value);
    }

    static int sizeOfField(int contentSize) {
        return sizeOfNumber(contentSize) + contentSize;
    }

    private static int sizeOfVarint(long value) {
        return value >>> 7 == 0 ? 1 : (63 - Long.numberOfLeadingZeros(value)) / 7 + 1;
    }

    Proto number(int field, long value) {
        return tag(field, VARINT).varint(value);
    }

    Proto fixed32(int field, int value) {
        return tag(field, FIXED32).bigEndian(Integer.reverseBytes(value));
    }

    Proto fixed64(int field, long value) {
        return tag(field, FIXED64).bigEndian(Long.reverseBytes(value));
    }

    Proto text(int field, String value) {
        return bytes(field, value.getBytes(StandardCharsets.UTF_8));
    }

    Proto bytes(int field, byte[] value) {
        return header(field, value.length).append(value, value.length);
    }

    /** Appends the eight lower-case hex digits of a number. They are worked out side by side, a byte for each. */
    Proto hexDigits(int value) {
        long digits = Integer.toUnsignedLong(value);
        digits = (digits << 16 | digits) & 0x0000ffff0000ffffL;
        digits = (digits << 8 | digits) & 0x00ff00ff00ff00ffL;
        digits = (digits << 4 | digits) & 0x0f * EACH_BYTE;
        long letters = (digits + 6 * EACH_BYTE) >>> 4 & EACH_BYTE;
        return bigEndian(digits + '0' * EACH_BYTE + letters * ('a' - '0' - 10));
    }

    /** Starts a field whose content, of the given size, the caller appends. */
    Proto header(int field, int length) {
        return tag(field, BYTES).varint(length);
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

    private Proto tag(int field, int type) {
        return varint(field << 3 | type);
    }

    /** Is small enough to be inlined, which makes one store of each tag and constant length. */
    private Proto varint(long value) {
        if (value >>> 7 != 0) {
            return longVarint(value);
        }
        reserve(1);
        data[size++] = (byte) value;
        return this;
    }

    private Proto longVarint(long value) {
        reserve(LONGEST_VARINT);
        int at = size;
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            data[at++] = (byte) (rest | 0x80);
        }
        data[at] = (byte) rest;
        size = at + 1;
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
