package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Passes each value on in a StringBuilder. Kryo has a serializer of its own for those, so no digest sees inside. */
public final class OpaqueRelayBolt extends TwinBolt {
    public OpaqueRelayBolt(Component component, Wiring wiring) {
        super(component, wiring);
    }

    @Override
    void process(Tuple input) {
        outlet.emit(collector, input, input.getValues().stream().<Object>map(value -> new StringBuilder().append(value)).toList());
        collector.ack(input);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of(Config.TOPOLOGY_KRYO_REGISTER, List.of(StringBuilder.class.getName()));
    }
}
