package io.github.stormproof.storm;

import java.util.Map;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.task.WorkerUserContext;
import org.apache.storm.utils.Utils;

/** Starts a worker's recording before any of its tasks. */
final class WorkerHook implements IWorkerHook {
    private static final long serialVersionUID = 1;

    private final Settings settings;
    private final Plan plan;
    private transient Worker worker;

    WorkerHook(Settings settings, Plan plan) {
        this.settings = settings;
        this.plan = plan;
    }

    @Override
    public void start(Map<String, Object> conf, WorkerUserContext context) {
        if (conf.get(Recording.STATEFUL) != null) { // wrap cannot see this, and to ignore it would leave rules unchecked
            throw new IllegalArgumentException("stormproof cannot record: " + Recording.STATEFUL
                    + " is in the topology's configuration; set it on each bolt that keeps state");
        }
        // A worker with only ackers has nothing to record.
        if (context.getThisWorkerTasks().stream().anyMatch(task -> !Utils.isSystemId(context.getComponentId(task)))) {
            worker = new Worker(settings, plan, context);
            worker.join();
            context.setResource(Worker.RESOURCE, worker);
        }
    }

    @Override
    public void shutdown() {
        if (worker != null) {
            worker.stop();
        }
    }
}
