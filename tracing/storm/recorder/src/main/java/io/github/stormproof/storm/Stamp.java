package io.github.stormproof.storm;

import java.nio.ByteBuffer;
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

    private final ByteBuffer bytes;

    Stamp(List<Object> stamped) {
        bytes = ByteBuffer.wrap((byte[]) stamped.get(stamped.size() - 1));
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
        values.addAll(stamped.subList(0, stamped.size() - 1));
        return values;
    }

    void fill(Span emit, long process) {
        bytes.putLong(emit.traceHigh()).putLong(emit.traceLow()).putLong(emit.id()).putLong(emit.end()).putLong(process);
    }

    /** Returns null if the stamp is blank. */
    Span emit() {
        long id = bytes.getLong(16);
        return id == 0 ? null : new Span(bytes.getLong(0), bytes.getLong(8), id, bytes.getLong(24));
    }

    long process() {
        return bytes.getLong(32);
    }
}
