package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.util.List;
import org.apache.storm.tuple.Values;

/** Emits (n mod modulo, n). */
public final class SequenceSpout extends NumberedSpout {
    private final int count;
    private final int modulo;

    public SequenceSpout(Component component, Wiring wiring, int maxAttempts) {
        super(component, wiring, maxAttempts);
        count = wiring.lean ? 0 : component.option("count").count(0, 0);
        modulo = component.option("modulo").count(10, 1);
    }

    @Override
    long last() {
        return count == 0 ? Long.MAX_VALUE : count;
    }

    @Override
    List<Object> values(long number) {
        return new Values((int) (number % modulo), Outlet.boxed(number));
    }
}
