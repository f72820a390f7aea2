package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.file.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.minidev.json.JSONValue;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes each input to the worker's log, except in a benchmark. */
public final class LogBolt extends TwinBolt {
    private static final Logger LOG = LoggerFactory.getLogger(LogBolt.class);

    private final Map<String, Number> factors = new HashMap<>();
    private final boolean silent;
    private String component;
    private int task;

    public LogBolt(Component component, Wiring wiring) {
        super(component, wiring);
        silent = wiring.lean;
        for (Setting factor : component.option("multiply").entries()) {
            if (!wiring.fieldsOfAnyInput().contains(factor.key())) {
                throw factor.unknown("field", factor.key(), wiring.fieldsOfAnyInput());
            }
            factors.put(factor.key(), factor.number(1));
        }
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        super.prepare(conf, context, output);
        component = context.getThisComponentId();
        task = context.getThisTaskId();
    }

    @Override
    void process(Tuple input) {
        if (!silent) {
            // A copy, since tasks in one worker share a tuple's values.
            List<Object> values = new ArrayList<>(input.getValues());
            factors.forEach((field, factor) -> {
                if (input.contains(field)) {
                    values.set(input.fieldIndex(field), multiply((Number) input.getValueByField(field), factor));
                }
            });
            LOG.info("tuple component={} task={} values={}", component, task, JSONValue.toJSONString(values));
        }
        collector.ack(input);
    }

    private static Object multiply(Number value, Number factor) {
        if (value instanceof Double || factor instanceof Double) {
            return value.doubleValue() * factor.doubleValue();
        }
        return Math.multiplyExact(value.longValue(), factor.longValue());
    }
}
