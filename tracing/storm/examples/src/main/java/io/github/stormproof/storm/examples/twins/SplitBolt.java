package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.util.List;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Emits each run of characters between white space. */
public final class SplitBolt extends TwinBolt {
    private final String field;

    public SplitBolt(Component component, Wiring wiring) {
        super(component, wiring);
        field = wiring.fieldOfEveryInput(component.option("field"));
    }

    @Override
    void process(Tuple input) {
        String text = field == null ? input.getString(0) : input.getStringByField(field);
        List<Tuple> anchors = List.of(input);
        int start = 0;
        for (int end = 0; end <= text.length(); end++) {
            if (end == text.length() || isSpace(text.charAt(end))) {
                if (end > start) {
                    outlet.emit(collector, anchors, new Values(text.substring(start, end)));
                }
                start = end + 1;
            }
        }
        collector.ack(input);
    }

    /** Unicode's White_Space, as in Go. Character.isWhitespace differs. */
    private static boolean isSpace(char c) {
        return c < 0x85 ? c == ' ' || c >= '\t' && c <= '\r' : c == 0x85 || Character.isSpaceChar(c);
    }
}
