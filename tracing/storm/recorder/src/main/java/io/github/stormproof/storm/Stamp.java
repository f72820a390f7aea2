package io.github.stormproof.storm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/**
 * The hidden last value of each tuple, which names its emit span and the process that recorded it. It is a byte
 * array, which every Kryo can send. It is blank while Storm routes the tuple, and stays so if the emit is not
 * recorded.
 */
final class Stamp {
    static final String FIELD = "__stormproof";
    private static final int SIZE = 5 * Long.BYTES;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] bytes;

    Stamp(List<Object> stamped) {
        bytes = (byte[]) stamped.get(stamped.size() - 1);
    }

    /** Storm's own streams, such as ticks and metrics, have no stamp. */
    static boolean isSystem(String component, String stream) {
        return Utils.isSystemId(component) || Utils.isSystemId(stream);
    }

    static List<Object> add(List<Object> values) {
        List<Object> stamped = new ArrayList<>(values.size() + 1);
        stamped.addAll(values);
        stamped.add(new byte[SIZE]);
        return stamped;
    }

    static List<Object> strip(List<Object> stamped) {
        Values values = new Values();
        for (int i = 0; i < stamped.size() - 1; i++) {
            values.add(stamped.get(i));
        }
        return values;
    }

    void fill(Span emit, long process) {
        LONGS.set(bytes, 0, emit.traceHigh());
        LONGS.set(bytes, 8, emit.traceLow());
        LONGS.set(bytes, 16, emit.id());
        LONGS.set(bytes, 24, emit.end());
        LONGS.set(bytes, 32, process);
    }

    /** Returns null if the stamp is blank. */
    Span emit() {
        long id = word(16);
        return id == 0 ? null : new Span(word(0), word(8), id, word(24));
    }

    long process() {
        return word(32);
    }

    private long word(int at) {
        return (long) LONGS.get(bytes, at);
    }
}
