package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import org.apache.storm.tuple.Tuple;

/** Only acks. */
public final class DiscardBolt extends TwinBolt {
    public DiscardBolt(Component component, Wiring wiring) {
        super(component, wiring);
    }

    @Override
    void process(Tuple input) {
        collector.ack(input);
    }
}
