package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.Recording;
import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.file.Durations;
import io.github.stormproof.storm.examples.file.Input;
import io.github.stormproof.storm.examples.file.TopologyFile;
import io.github.stormproof.storm.examples.twins.AckTwiceBolt;
import io.github.stormproof.storm.examples.twins.BasicRelayBolt;
import io.github.stormproof.storm.examples.twins.BatchBolt;
import io.github.stormproof.storm.examples.twins.CommandBolt;
import io.github.stormproof.storm.examples.twins.CommandSpout;
import io.github.stormproof.storm.examples.twins.CountBolt;
import io.github.stormproof.storm.examples.twins.DiscardBolt;
import io.github.stormproof.storm.examples.twins.EmitAfterAckBolt;
import io.github.stormproof.storm.examples.twins.LinesSpout;
import io.github.stormproof.storm.examples.twins.LogBolt;
import io.github.stormproof.storm.examples.twins.OpaqueRelayBolt;
import io.github.stormproof.storm.examples.twins.RelayBolt;
import io.github.stormproof.storm.examples.twins.SequenceSpout;
import io.github.stormproof.storm.examples.twins.SplitBolt;
import io.github.stormproof.storm.examples.twins.TopicSpout;
import io.github.stormproof.storm.examples.twins.WindowBolt;
import io.github.stormproof.storm.examples.twins.Wiring;
import io.github.stormproof.storm.examples.twins.ZeroToTwoGrouping;
import java.time.Duration;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** Builds the Storm topology that a file describes. */
final class TwinTopology {
    private TwinTopology() {}

    static StormTopology build(TopologyFile file, Function<Component, Wiring> wiring) {
        TopologyBuilder builder = new TopologyBuilder();
        for (Component component : file.components()) {
            if (component.spout()) {
                builder.setSpout(component.name(), spout(file, component, wiring.apply(component)), component.parallelism());
                continue;
            }
            BoltDeclarer bolt = addBolt(builder, file, component, wiring.apply(component));
            component.inputs().forEach(input -> subscribe(bolt, input, file.fields(input).size()));
            if (component.isStateful()) {
                bolt.addConfiguration(Recording.STATEFUL, true);
            }
            Duration tick = component.setting().at("tick").duration(Duration.ZERO);
            if (!tick.isZero()) {
                bolt.addConfiguration(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, Durations.wholeSeconds(tick));
            }
        }
        return builder.createTopology();
    }

    private static IRichSpout spout(TopologyFile file, Component spout, Wiring wiring) {
        return switch (spout.kind()) {
            case SEQUENCE -> new SequenceSpout(spout, wiring, file.maxAttempts());
            case LINES -> new LinesSpout(spout, wiring, file.maxAttempts(), file.folder());
            case KAFKA -> new TopicSpout(spout, wiring, file.maxAttempts());
            default -> new CommandSpout(spout, wiring, file.folder());
        };
    }

    private static BoltDeclarer addBolt(TopologyBuilder builder, TopologyFile file, Component bolt, Wiring wiring) {
        return switch (bolt.kind()) {
            case BASIC_RELAY -> builder.setBolt(bolt.name(), new BasicRelayBolt(wiring), bolt.parallelism());
            case WINDOW -> builder.setBolt(bolt.name(), new WindowBolt(bolt, wiring), bolt.parallelism());
            default -> builder.setBolt(bolt.name(), richBolt(file, bolt, wiring), bolt.parallelism());
        };
    }

    private static IRichBolt richBolt(TopologyFile file, Component bolt, Wiring wiring) {
        return switch (bolt.kind()) {
            case RELAY -> new RelayBolt(bolt, wiring);
            case BATCH -> new BatchBolt(bolt, wiring);
            case SPLIT -> new SplitBolt(bolt, wiring);
            case COUNT -> new CountBolt(bolt, wiring);
            case LOG -> new LogBolt(bolt, wiring);
            case DISCARD -> new DiscardBolt(bolt, wiring);
            case ACK_TWICE -> new AckTwiceBolt(bolt, wiring);
            case EMIT_AFTER_ACK -> new EmitAfterAckBolt(bolt, wiring);
            case OPAQUE_RELAY -> new OpaqueRelayBolt(bolt, wiring);
            default -> new CommandBolt(bolt, wiring, file.folder());
        };
    }

    private static BoltDeclarer subscribe(BoltDeclarer bolt, Input input, int declaredValues) {
        String from = input.from();
        String stream = input.stream();
        return switch (input.grouping()) {
            case SHUFFLE -> bolt.shuffleGrouping(from, stream);
            case LOCAL_OR_SHUFFLE -> bolt.localOrShuffleGrouping(from, stream);
            case FIELDS -> bolt.fieldsGrouping(from, stream, new Fields(input.key()));
            case PARTIAL_KEY -> bolt.partialKeyGrouping(from, stream, new Fields(input.key()));
            case ALL -> bolt.allGrouping(from, stream);
            case GLOBAL -> bolt.globalGrouping(from, stream);
            case NONE -> bolt.noneGrouping(from, stream);
            case DIRECT -> bolt.directGrouping(from, stream);
            case CUSTOM -> bolt.customGrouping(from, stream, new ZeroToTwoGrouping(declaredValues));
        };
    }
}
