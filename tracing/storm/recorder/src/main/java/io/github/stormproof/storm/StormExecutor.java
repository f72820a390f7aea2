package io.github.stormproof.storm;

import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.storm.daemon.Acker;
import org.apache.storm.daemon.worker.WorkerState;
import org.apache.storm.daemon.worker.WorkerTransfer;
import org.apache.storm.executor.Executor;
import org.apache.storm.executor.bolt.BoltOutputCollectorImpl;
import org.apache.storm.executor.spout.SpoutOutputCollectorImpl;
import org.apache.storm.generated.NodeInfo;
import org.apache.storm.messaging.IConnection;
import org.apache.storm.messaging.TaskMessage;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.AddressedTuple;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.utils.JCQueue;
import org.apache.storm.utils.TransferDrainer;

/** Finds the two places where a batch ends inside Storm, so that one write of the journal can cover it. Neither has a hook. */
final class StormExecutor {
    private final Executor executor;

    private StormExecutor(Class<?> storms, Object collector) {
        if (!storms.isInstance(collector)) {
            throw new IllegalStateException("stormproof cannot record through " + collector.getClass().getName()
                    + ", which is not Storm's own collector: make wrap the last change to the topology");
        }
        executor = (Executor) Privates.get(storms, "executor", collector);
    }

    static StormExecutor behind(OutputCollector collector) {
        return new StormExecutor(BoltOutputCollectorImpl.class, Privates.get(OutputCollector.class, "delegate", collector));
    }

    static StormExecutor behind(SpoutOutputCollector collector) {
        return new StormExecutor(SpoutOutputCollectorImpl.class, Privates.get(SpoutOutputCollector.class, "delegate", collector));
    }

    /** Has the journal written before each batch that the worker sends. Every tuple and ack for another worker is in one. */
    void writeBeforeSending(Journal journal) {
        Object transfer = Privates.get(WorkerState.class, "workerTransfer", executor.getWorkerData());
        synchronized (transfer) {
            TransferDrainer drainer = (TransferDrainer) Privates.get(WorkerTransfer.class, "drainer", transfer);
            if (!(drainer instanceof WriteAhead)) {
                Privates.set(WorkerTransfer.class, "drainer", transfer, new WriteAhead(drainer, journal));
            }
        }
    }

    /** Returns a call that has a spout's executor run the chore after what is now in its queue, and is false if that is full. */
    BooleanSupplier reminder(TopologyContext context, Runnable chore) {
        AddressedTuple reminder = new AddressedTuple(context.getThisTaskId(), new Reminder(context, chore));
        JCQueue queue = executor.getReceiveQueue();
        return () -> queue.tryPublishDirect(reminder);
    }

    /** Wraps Storm's own, which may already hold messages. */
    private static final class WriteAhead extends TransferDrainer {
        private final TransferDrainer storms;
        private final Journal journal;

        WriteAhead(TransferDrainer storms, Journal journal) {
            this.storms = storms;
            this.journal = journal;
        }

        @Override
        public void add(TaskMessage message) {
            storms.add(message);
        }

        @Override
        public void send(Map<Integer, NodeInfo> hosts, Map<NodeInfo, IConnection> connections) {
            journal.flush();
            storms.send(hosts, connections);
        }

        @Override
        public void clear() {
            storms.clear();
        }
    }

    /** To Storm, it resets the timeout of a root that is not pending, which does nothing. Reading that root runs the chore. */
    private static final class Reminder extends TupleImpl {
        private static final Long NO_ROOT = 0L;

        private final Runnable chore;

        Reminder(TopologyContext context, Runnable chore) {
            super(AddressedTuple.createFlushTuple(context).getTuple());
            this.chore = chore;
        }

        @Override
        public String getSourceStreamId() {
            return Acker.ACKER_RESET_TIMEOUT_STREAM_ID;
        }

        @Override
        public Object getValue(int index) {
            chore.run();
            return NO_ROOT;
        }
    }
}
