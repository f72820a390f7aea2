package io.github.stormproof.storm;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.Config;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.utils.ObjectReader;

/** The topology as its user declared it, without Storm's own components and streams. */
record Plan(Map<String, Component> components) implements Serializable {
    record Component(String kind, Map<String, List<String>> streams, List<Input> inputs) implements Serializable {}

    /** A subscription. It has fields if its grouping has a key. */
    record Input(String from, String stream, String grouping, List<String> fields) implements Serializable {}

    /** Returns tuple.topology. It has no max_pending, because a spout can exceed Storm's. */
    String describe(GeneralTopologyContext context, Settings settings) {
        List<Object> described = new ArrayList<>();
        components.forEach((id, component) -> {
            Map<String, Object> entry = new TreeMap<>(Map.of(
                    "id", id,
                    "kind", component.kind,
                    "tasks", context.getComponentTasks(id),
                    "streams", component.streams,
                    "inputs", component.inputs.stream().map(Plan::describe).toList()));
            if ("spout".equals(component.kind)) {
                entry.put("own_replay", true);
            }
            if (settings.promises().containsKey(id)) {
                entry.put(settings.promises().get(id), true);
            }
            if (settings.stateful().contains(id)) {
                entry.put("stateful", true);
            }
            described.add(entry);
        });
        boolean timed = ObjectReader.getBoolean(context.getConf().get(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS), true);
        return JSONValue.toJSONString(new TreeMap<>(Map.of(
                "name", name(context),
                "timeout_ms", timed ? timeoutSeconds(context) * 1000L : 0,
                "components", described)));
    }

    private static Map<String, Object> describe(Input input) {
        Map<String, Object> described =
                new TreeMap<>(Map.of("from", input.from, "stream", input.stream, "grouping", input.grouping));
        if (!input.fields.isEmpty()) {
            described.put("fields", input.fields);
        }
        return described;
    }

    static String name(GeneralTopologyContext context) {
        return ObjectReader.getString(context.getConf().get(Config.TOPOLOGY_NAME), context.getStormId());
    }

    static int timeoutSeconds(GeneralTopologyContext context) {
        return ObjectReader.getInt(context.getConf().get(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS), 0);
    }
}
