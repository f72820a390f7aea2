package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import org.apache.storm.tuple.Tuple;

/** A mistake that Storm lets through: the second ack undoes the first in the acker's checksum. */
public final class AckTwiceBolt extends TwinBolt {
    public AckTwiceBolt(Component component, Wiring wiring) {
        super(component, wiring);
    }

    @Override
    void process(Tuple input) {
        collector.ack(input);
        collector.ack(input);
    }
}
