package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.util.HashMap;
import java.util.Map;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Emits a value with how often this task has seen it. */
public final class CountBolt extends TwinBolt {
    private final String field;
    private final Map<Object, long[]> seen = new HashMap<>();

    public CountBolt(Component component, Wiring wiring) {
        super(component, wiring);
        field = wiring.fieldOfEveryInput(component.option("field"));
    }

    @Override
    void process(Tuple input) {
        Object word = field == null ? input.getValue(0) : input.getValueByField(field);
        long[] times = seen.computeIfAbsent(word, unseen -> new long[1]);
        times[0]++;
        outlet.emit(collector, input, new Values(word, Outlet.boxed(times[0])));
        collector.ack(input);
    }
}
