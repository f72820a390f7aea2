package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import org.apache.storm.tuple.Tuple;

/** Emits each input again, as often as "copies" says. */
public final class RelayBolt extends TwinBolt {
    private final int copies;

    public RelayBolt(Component component, Wiring wiring) {
        super(component, wiring);
        copies = component.option("copies").count(1, 0);
    }

    @Override
    void process(Tuple input) {
        for (int i = 0; i < copies; i++) {
            outlet.emit(collector, input, input.getValues());
        }
        collector.ack(input);
    }
}
