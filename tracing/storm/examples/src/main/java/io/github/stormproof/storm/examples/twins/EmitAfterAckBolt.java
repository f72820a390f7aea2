package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import org.apache.storm.tuple.Tuple;

/** A mistake that Storm lets through: the ack has gone, so the acker never learns of the child. */
public final class EmitAfterAckBolt extends TwinBolt {
    public EmitAfterAckBolt(Component component, Wiring wiring) {
        super(component, wiring);
    }

    @Override
    void process(Tuple input) {
        collector.ack(input);
        outlet.emit(collector, input, input.getValues());
    }
}
