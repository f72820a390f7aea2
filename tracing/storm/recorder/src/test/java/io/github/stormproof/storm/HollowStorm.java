package io.github.stormproof.storm;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.apache.storm.daemon.worker.WorkerState;
import org.apache.storm.daemon.worker.WorkerTransfer;
import org.apache.storm.executor.Executor;
import org.apache.storm.executor.spout.SpoutExecutor;
import org.apache.storm.executor.spout.SpoutOutputCollectorImpl;
import org.apache.storm.generated.NodeInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.messaging.IConnection;
import org.apache.storm.messaging.TaskMessage;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.JCQueue;
import org.apache.storm.utils.RotatingMap;
import org.apache.storm.utils.TransferDrainer;
import org.objenesis.ObjenesisStd;

/** Storm's own spout executor and transfer thread, with no more fields than it takes to step them by hand. */
final class HollowStorm {
    private static final int REMOTE_TASK = 9;

    final JCQueue queue = new JCQueue("spout", "spout", 4, 0, 1, null, Cluster.RUN, "spout", List.of(), 6700, null);
    private final SpoutExecutor executor = hollow(SpoutExecutor.class);
    private final WorkerTransfer transfer = hollow(WorkerTransfer.class);

    /** Calls onSend as a batch leaves the worker. */
    HollowStorm(Runnable onSend) {
        NodeInfo peer = new NodeInfo();
        Object connection = Proxy.newProxyInstance(Thread.currentThread().getContextClassLoader(), new Class<?>[] {IConnection.class},
                (proxy, method, args) -> {
                    onSend.run();
                    return null;
                });
        WorkerState state = hollow(WorkerState.class);
        fill(WorkerState.class, state, Map.of("workerTransfer", transfer, "endpointSocketLock", new ReentrantReadWriteLock(),
                "cachedTaskToNodePort", new AtomicReference<>(Map.of(REMOTE_TASK, peer)),
                "cachedNodeToPortSocket", new AtomicReference<>(Map.of(peer, connection))));
        fill(WorkerTransfer.class, transfer, Map.of("workerState", state, "drainer", new TransferDrainer()));
        fill(Executor.class, executor, Map.of("workerData", state, "receiveQueue", queue, "isDebug", false));
        fill(SpoutExecutor.class, executor, Map.of("pending", new RotatingMap<>(2)));
    }

    /** Gives onEmit what Storm gets for a message id. */
    SpoutOutputCollector collector(TopologyContext context, Consumer<Object> onEmit) {
        SpoutOutputCollectorImpl storms = hollow(SpoutOutputCollectorImpl.class);
        fill(SpoutOutputCollectorImpl.class, storms, Map.of("executor", executor));
        return new SpoutOutputCollector(storms) {
            @Override
            public List<Integer> emit(String stream, List<Object> values, Object messageId) {
                new EmitInfo(values, stream, context.getThisTaskId(), List.of(REMOTE_TASK)).applyOn(context);
                queueRemote();
                onEmit.accept(messageId);
                return List.of(REMOTE_TASK);
            }
        };
    }

    void queueRemote() {
        transfer.accept(new TaskMessage(REMOTE_TASK, new byte[0]));
    }

    void send() throws InterruptedException {
        transfer.flush();
    }

    void workOffQueue() {
        queue.consume(executor);
    }

    private static <T> T hollow(Class<T> type) {
        return new ObjenesisStd().newInstance(type);
    }

    private static void fill(Class<?> type, Object owner, Map<String, Object> fields) {
        fields.forEach((name, value) -> Privates.set(type, name, owner, value));
    }
}
