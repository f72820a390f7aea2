package io.github.stormproof.storm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.spout.CheckpointSpout;
import org.apache.storm.spout.ISpout;
import org.apache.storm.task.IBolt;
import org.apache.storm.utils.ThriftTopologyUtils;
import org.apache.storm.utils.Utils;

/** Copies a topology, with a recorder around each component and a {@link Stamp} on each stream. */
final class Rewriter {
    private static final String TRIDENT = "org.apache.storm.trident.";

    private Rewriter() {}

    static StormTopology rewrite(StormTopology original, Settings settings) {
        StormTopology topology = original.deepCopy();
        if (topology.get_state_spouts_size() > 0) {
            throw refusal(topology.get_state_spouts().keySet().iterator().next(), "it is a state spout", null);
        }
        for (String id : settings.promises().keySet()) {
            if (!topology.get_spouts().containsKey(id)) {
                throw refusal(id, "withUniqueIds or withDurable names it, but the spouts are " + new TreeMap<>(topology.get_spouts()).keySet(), null);
            }
        }
        Map<String, Plan.Component> components = new TreeMap<>();
        new TreeMap<>(topology.get_spouts()).forEach((id, spout) -> {
            check(id, spout.get_spout_object(), ISpout.class);
            components.put(id, rewrite(id, "spout", spout.get_common()));
            spout.set_spout_object(serialized(new RecordedSpout(spout.get_spout_object())));
        });
        new TreeMap<>(topology.get_bolts()).forEach((id, bolt) -> {
            check(id, bolt.get_bolt_object(), IBolt.class);
            components.put(id, rewrite(id, "bolt", bolt.get_common()));
            bolt.set_bolt_object(serialized(new RecordedBolt(bolt.get_bolt_object())));
        });
        Settings complete = withStatefulBolts(original, withKafkaPromises(original, settings));
        topology.add_to_worker_hooks(ByteBuffer.wrap(Utils.javaSerialize(new WorkerHook(complete, new Plan(components)))));
        return topology;
    }

    private static Settings withStatefulBolts(StormTopology topology, Settings given) {
        Settings settings = given.withStateful(ThriftTopologyUtils.getComponentIds(topology).stream()
                .filter(id -> saysStateful(id, ThriftTopologyUtils.getComponentCommon(topology, id))).toArray(String[]::new));
        for (String id : settings.stateful()) {
            if (!topology.get_bolts().containsKey(id)) {
                throw refusal(id, (given.stateful().contains(id) ? "withStateful names it" : "it sets " + Recording.STATEFUL)
                        + ", but the bolts are " + new TreeMap<>(topology.get_bolts()).keySet(), null);
            }
            if (topology.get_spouts().containsKey(CheckpointSpout.CHECKPOINT_COMPONENT_ID)) {
                throw refusal(id, "no bolt can be marked stateful in a topology with an IStatefulBolt, "
                        + "since Storm may restore that one's state, and its checkpoints would count as every bolt's work", null);
            }
        }
        return settings;
    }

    private static boolean saysStateful(String id, ComponentCommon common) {
        Object value = Utils.parseJson(common.get_json_conf()).get(Recording.STATEFUL);
        if (value != null && !(value instanceof Boolean)) {
            throw refusal(id, Recording.STATEFUL + " must be the boolean true or false, not " + JSONValue.toJSONString(value), null);
        }
        return Boolean.TRUE.equals(value);
    }

    private static Settings withKafkaPromises(StormTopology topology, Settings given) {
        Settings settings = given;
        for (String id : topology.get_spouts().keySet()) {
            ComponentObject component = topology.get_spouts().get(id).get_spout_object();
            Object spout = component.is_set_serialized_java() ? Originals.spout(component) : null;
            if (OptionalKafka.isSpout(spout)) {
                settings = settings.promising(KafkaSpouts.isDurable(spout) ? "durable" : "unique_ids", id);
            }
        }
        return settings;
    }

    private static Plan.Component rewrite(String id, String kind, ComponentCommon common) {
        Map<String, List<String>> streams = new TreeMap<>();
        common.get_streams().forEach((stream, info) -> {
            List<String> fields = new ArrayList<>(info.get_output_fields());
            if (fields.contains(Stamp.FIELD)) {
                throw refusal(id, "its stream \"" + stream + "\" has the recorder's own field, " + Stamp.FIELD, null);
            }
            streams.put(stream, List.copyOf(fields));
            fields.add(Stamp.FIELD);
            info.set_output_fields(fields);
        });
        List<Plan.Input> inputs = new ArrayList<>();
        for (Map.Entry<GlobalStreamId, Grouping> input : common.get_inputs().entrySet()) {
            GlobalStreamId source = input.getKey();
            if (!Stamp.isSystem(source.get_componentId(), source.get_streamId())) {
                inputs.add(rewrite(id, input));
            }
        }
        inputs.sort(Comparator.comparing(Plan.Input::from).thenComparing(Plan.Input::stream));
        return new Plan.Component(kind, streams, inputs);
    }

    private static Plan.Input rewrite(String id, Map.Entry<GlobalStreamId, Grouping> input) {
        Grouping grouping = input.getValue();
        String from = input.getKey().get_componentId();
        String name = grouping.getSetField().name().toLowerCase(Locale.ROOT);
        List<String> key = List.of();
        if (grouping.is_set_fields()) {
            key = List.copyOf(grouping.get_fields());
            name = key.isEmpty() ? "global" : name;
        } else if (grouping.is_set_custom_object() || grouping.is_set_custom_serialized()) {
            CustomStreamGrouping custom = load(id, "its grouping from \"" + from + "\"", () -> Originals.grouping(grouping));
            key = Originals.partialKey(custom);
            name = key.isEmpty() ? "custom" : "partial_key";
            input.setValue(Grouping.custom_serialized(Utils.javaSerialize(new RecordedGrouping(grouping))));
        }
        return new Plan.Input(from, input.getKey().get_streamId(), name, key);
    }

    private static void check(String id, ComponentObject component, Class<?> kind) {
        if (component.is_set_shell()) {
            return;
        }
        Class<?> type = load(id, "its code", () -> Originals.type(component));
        if (type == RecordedSpout.class || type == RecordedBolt.class) {
            throw refusal(id, "the topology is already wrapped", null);
        }
        if (type.getName().startsWith(TRIDENT)) {
            throw refusal(id, "it is part of a Trident topology, whose acks stand for batches and not for tuples", null);
        }
        if (!kind.isAssignableFrom(type)) {
            throw refusal(id, type.getName() + " is no " + kind.getSimpleName(), null);
        }
    }

    private static <T> T load(String id, String what, Supplier<T> loader) {
        try {
            return loader.get();
        } catch (RuntimeException | LinkageError e) {
            throw refusal(id, what + " cannot be loaded: " + (e.getCause() == null ? e : e.getCause()), e);
        }
    }

    private static ComponentObject serialized(Object component) {
        return ComponentObject.serialized_java(Utils.javaSerialize(component));
    }

    private static IllegalArgumentException refusal(String id, String reason, Throwable cause) {
        return new IllegalArgumentException("cannot record component \"" + id + "\": " + reason, cause);
    }
}
