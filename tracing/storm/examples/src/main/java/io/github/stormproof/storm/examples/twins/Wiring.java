package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.file.Setting;
import io.github.stormproof.storm.examples.file.TopologyFile;
import io.github.stormproof.storm.examples.state.Ledger;
import io.github.stormproof.storm.examples.state.Progress;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** What a twin knows of its place in the topology and the run. It travels to the workers inside the twin. */
public final class Wiring implements Serializable {
    /** In a benchmark, twins check and count nothing that they can do without. */
    final boolean lean;
    final String outputStream;
    private final Map<String, List<String>> streams;
    private final Set<String> directStreams = new HashSet<>();
    private final Map<List<String>, List<String>> inputFields = new HashMap<>();
    private final String stateFolder;
    private final String scratchFolder;

    public Wiring(TopologyFile file, Component component, Path stateFolder, Path scratchFolder, boolean lean) {
        this.lean = lean;
        this.stateFolder = stateFolder.toString();
        this.scratchFolder = scratchFolder.toString();
        outputStream = component.outputStream();
        streams = file.streams(component);
        streams.keySet().stream().filter(stream -> file.isDirect(component.name(), stream)).forEach(directStreams::add);
        component.inputs().forEach(input -> inputFields.put(List.of(input.from(), input.stream()), file.fields(input)));
    }

    void declare(OutputFieldsDeclarer declarer) {
        streams.forEach((stream, fields) -> declarer.declareStream(stream, directStreams.contains(stream), new Fields(fields)));
    }

    /** Throws unless the tuple looks as its source declared it, with no trace of the recorder's hidden field. */
    void check(Tuple input) {
        if (lean) {
            return;
        }
        List<String> declared = TupleUtils.isTick(input)
                ? List.of("rate_secs") : inputFields.get(List.of(input.getSourceComponent(), input.getSourceStreamId()));
        if (!input.getFields().toList().equals(declared)
                || input.size() != declared.size() || input.getValues().size() != declared.size()) {
            throw new IllegalStateException(input.getSourceComponent() + " declared " + declared + ", but its tuple has the fields "
                    + input.getFields() + ", the size " + input.size() + " and the values " + input.getValues());
        }
    }

    /** Refuses a field that one of the inputs lacks. An absent setting means the first field. */
    String fieldOfEveryInput(Setting field) {
        for (List<String> fields : inputFields.values()) {
            if (fields.isEmpty()) {
                throw field.mistake("one of the bolt's inputs has no fields");
            }
            if (field.given() && !fields.contains(field.text())) {
                throw field.unknown("field", field.text(), fields);
            }
        }
        return field.text(null);
    }

    List<String> fieldsOfAnyInput() {
        return inputFields.values().stream().flatMap(List::stream).distinct().sorted().toList();
    }

    Progress startSpout(TopologyContext context) {
        return start(context, 1);
    }

    Progress startBolt(TopologyContext context) {
        return lean ? Progress.NONE : start(context, 0);
    }

    Ledger ledger(TopologyContext context) {
        return new Ledger(Path.of(stateFolder), taskName(context));
    }

    LatencyMeter latencyMeter(TopologyContext context, DoubleConsumer slowDown) {
        return new LatencyMeter(Path.of(scratchFolder), taskName(context), slowDown);
    }

    private Progress start(TopologyContext context, int busy) {
        Progress progress = Progress.of(Path.of(scratchFolder), taskName(context));
        progress.set(Progress.Counter.BUSY, busy);
        progress.add(Progress.Counter.STARTS, 1);
        return progress;
    }

    private static String taskName(TopologyContext context) {
        return Progress.taskName(context.getThisComponentId(), context.getThisTaskIndex());
    }
}
