package io.github.stormproof.storm;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;

/** Records what a bolt task receives, emits and answers. */
final class BoltTask extends Task implements IOutputCollector {
    private final IOutputCollector storm;
    /** Where the key is in the values of subscriptions that have one, by source and stream. */
    private final Map<String, Map<String, int[]>> keys = new HashMap<>();
    /** The same in all workers of a run, and in no other run. */
    private final long keySalt;
    private final Unanswered unanswered;

    BoltTask(TopologyContext context, IOutputCollector storm) {
        super(context, storm);
        this.storm = storm;
        keySalt = worker.digests.ofKey(context.getStormId());
        unanswered = new Unanswered(TimeUnit.SECONDS.toNanos(Plan.timeoutSeconds(context)));
        for (Plan.Input input : worker.plan.components().get(context.getThisComponentId()).inputs()) {
            if (!input.fields().isEmpty()) {
                Fields fields = context.getComponentOutputFields(input.from(), input.stream());
                keys.computeIfAbsent(input.from(), from -> new HashMap<>())
                        .put(input.stream(), input.fields().stream().mapToInt(fields::fieldIndex).toArray());
            }
        }
    }

    /** Records a transfer. Returns the tuple to hand to the bolt, or null if the task is closed. */
    synchronized Tuple receive(Tuple stamped) {
        if (closed) {
            return null;
        }
        if (isSystem(stamped)) {
            return stamped;
        }
        String source = stamped.getSourceComponent();
        String stream = stamped.getSourceStreamId();
        List<Object> values = Stamp.strip(stamped.getValues());
        Stamp stamp = new Stamp(stamped.getValues());
        Span emit = stamp.emit();
        Span transfer = null;
        if (emit == null) {
            cannotRecord("it received a tuple whose emit is left out");
        } else {
            int[] key = keys.getOrDefault(source, Map.of()).get(stream);
            transfer = spans.transfer(emit, stamped.getSourceTask(), stamp.process() == worker.tag, worker.digests.of(values).hash(),
                    key == null ? null : keyText(key, values, emit));
        }
        Copy copy = new Copy(stamped, transfer);
        if (!copy.getAnchorsToIds().isEmpty()) {
            copy.bucket = unanswered.add(transfer == null ? Clock.now() : transfer.end());
        }
        return new TupleImpl(context, values, source, stamped.getSourceTask(), stream, copy);
    }

    private String keyText(int[] places, List<Object> values, Span emit) {
        List<Object> key = new ArrayList<>(places.length);
        for (int place : places) {
            key.add(values.get(place));
        }
        try {
            return worker.settings.values() ? Texts.key(key, worker.digests) : worker.digests.keyHash(key, keySalt);
        } catch (Digests.OpaqueKey e) {
            cannotRecord(e.getMessage());
            return "?" + emit.id(); // equal to no other, so nobody is blamed
        }
    }

    @Override
    public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
        return emit(stream, anchors, values, (originals, stamped) -> storm.emit(stream, originals, stamped));
    }

    @Override
    public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
        emit(stream, anchors, values, (originals, stamped) -> {
            storm.emitDirect(task, stream, originals, stamped);
            return List.of();
        });
    }

    private synchronized List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values,
            BiFunction<List<Tuple>, List<Object>, List<Integer>> send) {
        if (closed) {
            return List.of();
        }
        List<Tuple> originals = new ArrayList<>();
        Set<Span> transfers = new LinkedHashSet<>();
        for (Tuple anchor : anchors == null ? List.<Tuple>of() : anchors) {
            originals.add(original(anchor));
            if (anchor != null && !isSystem(anchor)) {
                transfers.add(transferOf(anchor));
            }
        }
        return emit(values,
                targets -> transfers.contains(null) ? null : recordEmit(stream, values, targets, List.copyOf(transfers), null, null),
                stamped -> send.apply(originals, stamped));
    }

    @Override
    public void ack(Tuple input) {
        answer(input, spans::ack, storm::ack);
    }

    @Override
    public void fail(Tuple input) {
        answer(input, spans::fail, storm::fail);
    }

    private synchronized void answer(Tuple input, Consumer<Span> record, Consumer<Tuple> send) {
        if (closed) {
            return;
        }
        if (input != null && input.getMessageId() instanceof Copy copy) {
            if (copy.transfer != null) {
                record.accept(copy.transfer);
            }
            copy.answered();
        } else if (input != null && !isSystem(input)) {
            madeByTheBolt();
        }
        send.accept(original(input));
    }

    private Span transferOf(Tuple input) {
        if (input.getMessageId() instanceof Copy copy) {
            return copy.transfer;
        }
        madeByTheBolt();
        return null;
    }

    private void madeByTheBolt() {
        cannotRecord("the bolt answered or anchored to a tuple that it had made or restored by itself");
    }

    /** Storm keeps a tuple's edges in the very object that it delivered. */
    private static Tuple original(Tuple input) {
        return input != null && input.getMessageId() instanceof Copy copy ? copy.stamped : input;
    }

    private static boolean isSystem(Tuple tuple) {
        return Stamp.isSystem(tuple.getSourceComponent(), tuple.getSourceStreamId());
    }

    @Override
    String abandonWork() {
        int held = unanswered.count(Clock.now());
        return held == 0 ? null : "had not answered " + held + (held == 1 ? " tuple" : " tuples");
    }

    @Override
    public synchronized void resetTimeout(Tuple input) {
        storm.resetTimeout(original(input));
    }

    @Override
    public void flush() {
        storm.flush();
    }
}
