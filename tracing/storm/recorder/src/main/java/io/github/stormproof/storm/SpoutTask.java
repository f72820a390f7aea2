package io.github.stormproof.storm;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/** Records a spout task's emits and their outcomes. */
final class SpoutTask extends Task implements ISpoutOutputCollector {
    /** The emit is null if it could not be recorded. */
    private record Root(Object messageId, String name, Span emit) {}

    static final String KEY = SpoutTask.class.getName();
    private static final int FAILURES_KEPT = 100_000;

    private final ISpoutOutputCollector storm;
    /** Storm gets these numbers for message ids, because two attempts at one message can be pending at once. */
    private final Map<Long, Root> pending = new HashMap<>();
    /** The last roots of messages that failed. A replay's id may be equal and yet hold more, such as a count of fails. */
    private final Map<Object, Root> failed = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Object, Root> eldest) {
            return size() > FAILURES_KEPT;
        }
    };
    private final MessageIds ids;
    private long lastNumber;

    SpoutTask(TopologyContext context, ISpoutOutputCollector storm) {
        super(context, storm);
        this.storm = storm;
        ids = new MessageIds(worker.process + "-" + context.getThisTaskId(), worker.digests);
        context.setTaskData(KEY, this);
    }

    @Override
    public List<Integer> emit(String stream, List<Object> values, Object messageId) {
        return emit(stream, values, messageId, (stamped, number) -> storm.emit(stream, stamped, number));
    }

    @Override
    public void emitDirect(int task, String stream, List<Object> values, Object messageId) {
        emit(stream, values, messageId, (stamped, number) -> {
            storm.emitDirect(task, stream, stamped, number);
            return List.of();
        });
    }

    private synchronized List<Integer> emit(String stream, List<Object> values, Object messageId,
            BiFunction<List<Object>, Long, List<Integer>> send) {
        if (closed) {
            return List.of();
        }
        Long number = messageId == null ? null : ++lastNumber;
        Position position = OptionalKafka.position(messageId);
        String name = messageId == null ? null : nameOf(messageId, position);
        return emit(values, targets -> {
            Span emit = recordEmit(stream, values, targets, List.of(), name, position);
            if (number != null) {
                pending.put(number, new Root(messageId, name, emit));
            }
            return emit;
        }, stamped -> send.apply(stamped, number));
    }

    private String nameOf(Object messageId, Position position) {
        Root last = failed.isEmpty() ? null : failed.remove(messageId);
        if (position != null) {
            return position.messageId();
        }
        // An array is equal to itself even if it has been filled anew.
        return last == null || messageId.getClass().isArray() ? ids.name(messageId) : last.name;
    }

    /** Records a root's outcome, for the caller to flush. Returns the spout's own id for it, or null if the spout is not to hear. */
    synchronized Object settle(Object number, Outcome outcome) {
        Root root = pending.remove(number);
        if (root == null) {
            if (!closed) {
                cannotRecord("Storm settled a root that was not pending");
            }
            return null;
        }
        if (outcome != Outcome.ACKED) {
            failed.put(root.messageId, root);
        }
        if (outcome == Outcome.UNKNOWN) {
            cannotRecord("this version of Storm does not show whether a tree failed or timed out");
        } else if (root.emit != null) {
            spans.settle(root.emit, outcome);
        }
        return root.messageId;
    }

    /** Returns whether that was a failed message which awaited its replay. */
    synchronized boolean giveUp(Object messageId, String reason) {
        Root last = failed.remove(messageId);
        if (last != null && last.emit != null && !closed) {
            spans.giveUp(last.emit, reason == null || reason.isEmpty() ? "the spout gave it up" : reason);
            worker.journal.flush();
        }
        return last != null;
    }

    @Override
    String abandonWork() {
        int roots = pending.size();
        for (Root root : pending.values()) {
            if (root.emit != null) {
                spans.settle(root.emit, Outcome.ABANDONED);
            }
        }
        pending.clear();
        return roots == 0 ? null : "had " + roots + (roots == 1 ? " message" : " messages") + " pending";
    }

    @Override
    public long getPendingCount() {
        return storm.getPendingCount();
    }

    @Override
    public void flush() {
        storm.flush();
    }
}
