package io.github.stormproof.storm;

import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.IErrorReporter;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the recording of spouts and of bolts have in common. A span and its effect on Storm are one step, under
 * this object's lock. Once the task is closed nothing is recorded, so nothing takes effect.
 */
abstract class Task implements IErrorReporter {
    private static final Logger LOG = LoggerFactory.getLogger(Task.class);
    private static final List<String> SHELLS = List.of(ShellBolt.class.getName(), ShellSpout.class.getName());

    final TopologyContext context;
    final Worker worker;
    final TaskSpans spans;
    private final IErrorReporter errors;
    volatile boolean closed;
    /** Set if its fetches are recorded, so that an interrupt can take no work unseen. */
    volatile boolean recordsFetches;
    private boolean interrupted;
    private boolean cleaningUp;
    private boolean spoiled;
    private Throwable childDeath;

    /** The emit that Storm is routing, if any. */
    private List<Object> routing;
    private Consumer<int[]> onRouted;

    Task(TopologyContext context, IErrorReporter errors) {
        this.errors = errors;
        this.context = context;
        worker = Worker.of(context);
        spans = new TaskSpans(worker.journal, context.getThisComponentId(), context.getThisTaskId());
    }

    void attach() {
        UserView.hideStamp(context);
        // Storm calls this after it has chosen the targets, and before it queues a copy.
        context.addTaskHook(new BaseTaskHook() {
            @Override
            public void emit(EmitInfo info) {
                routed(info.values, info.outTasks);
            }
        });
        worker.add(this);
    }

    /**
     * Stamps the values and has Storm send them. In between, record is given the targets and returns the emit's
     * span, or null if there can be none. The caller holds the lock.
     */
    List<Integer> emit(List<Object> values, Function<int[], Span> record, Function<List<Object>, List<Integer>> send) {
        List<Object> stamped = Stamp.add(values);
        routing = stamped;
        onRouted = targets -> {
            Span emit = record.apply(targets);
            if (emit != null) {
                new Stamp(stamped).fill(emit, worker.tag);
            }
        };
        return send.apply(stamped);
    }

    @SuppressWarnings("PMD.CompareObjectsWithEquals") // the hook also hears of messages to the ackers
    private void routed(List<Object> values, Collection<Integer> chosen) {
        if (values == routing) { // then this thread is emitting, and has the lock
            routing = null;
            int[] targets = new int[chosen.size()];
            int count = 0;
            for (Integer target : chosen) {
                if (target != null) { // as it is in a direct emit to a task that does not subscribe
                    targets[count++] = target;
                }
            }
            onRouted.accept(count == targets.length ? targets : Arrays.copyOf(targets, count));
        }
    }

    /** Records an emit, or returns null if the contract has no form for it. */
    Span recordEmit(String stream, List<Object> values, int[] targets, List<Span> anchors, String messageId, Position position) {
        for (int i = 0; i < targets.length; i++) {
            for (int j = 0; j < i; j++) {
                if (targets[i] == targets[j]) {
                    cannotRecord("a custom grouping chose task " + targets[i] + " twice for one tuple");
                    return null;
                }
            }
        }
        String json = worker.settings.values() ? Texts.json(values) : null;
        return spans.emit(stream, targets, worker.digests.of(values), anchors, messageId, position, json);
    }

    /** Leaves a gap in the numbering, so that the run is inconclusive and not judged on a guess. */
    synchronized void cannotRecord(String reason) {
        if (!spoiled) {
            spoiled = true;
            LOG.error("stormproof cannot record all that task {} does: {}", context.getThisTaskId(), reason);
            worker.journal.skipNumber();
            spans.error("the record is incomplete, because " + reason, false);
            worker.journal.flush();
        }
    }

    /** Runs the user's code. What it throws ends the worker, as it would without the recorder. */
    void run(Runnable code) {
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            threw(e);
            throw e;
        }
    }

    private synchronized void threw(Throwable thrown) {
        if (Utils.exceptionCauseIsInstanceOf(InterruptedException.class, thrown)
                || Utils.exceptionCauseIsInstanceOf(InterruptedIOException.class, thrown)
                && !Utils.exceptionCauseIsInstanceOf(SocketTimeoutException.class, thrown)) {
            interrupted = true; // which is how Storm stops an executor
        } else if (thrown.getStackTrace().length > 0 && SHELLS.contains(thrown.getStackTrace()[0].getClassName())) {
            childDeath = thrown;
        } else {
            recordError(thrown, !cleaningUp);
        }
    }

    private void recordError(Throwable error, boolean fatal) {
        if (!closed) {
            spans.error(Texts.error(error), fatal);
            worker.journal.flush();
        }
    }

    @Override
    public void reportError(Throwable error) {
        reported(error);
        errors.reportError(error);
    }

    /** Any code may report an error and go on. A shell component reports its child's death, and ends the worker. */
    private synchronized void reported(Throwable error) {
        if (StackWalker.getInstance().walk(frames ->
                frames.anyMatch(frame -> SHELLS.contains(frame.getClassName()) && "die".equals(frame.getMethodName())))) {
            childDeath = error;
        } else {
            recordError(error, false);
        }
    }

    /** It waits until the worker stops, because the kill of a topology ends every child too. */
    synchronized void recordChildDeath() {
        if (childDeath != null) {
            spans.error("its child process died: " + Texts.error(childDeath), true);
        }
    }

    void closeAfter(Runnable cleanup) {
        synchronized (this) {
            cleaningUp = true;
        }
        try {
            run(cleanup);
        } finally {
            worker.remove(this);
        }
    }

    /** Ends the task's recording. Returns the work that it had in flight, in words, or null. */
    synchronized String close() {
        if (closed) {
            return null;
        }
        closed = true;
        String work = abandonWork();
        if (work == null && interrupted && !recordsFetches) {
            work = "was interrupted at work";
        }
        return work == null ? null : context.getThisComponentId() + " [" + context.getThisTaskId() + "] " + work;
    }

    /** Returns what the task had not finished, as the end of a sentence about it, or null. */
    abstract String abandonWork();
}
