package io.github.stormproof.storm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.ThriftTopologyUtils;

/** Keeps the {@link Stamp}'s field out of the contexts that users' code is given. */
final class UserView {
    private static final String FIELDS = "componentToStreamToFields";
    /** One copy serves all the tasks of a worker. */
    private static final Map<StormTopology, StormTopology> TOPOLOGIES = new WeakHashMap<>();

    private UserView() {}

    /** Changes a task's context in place: Storm reads its hooks and metrics, so a copy would not do. */
    static void hideStamp(TopologyContext context) {
        Privates.set(GeneralTopologyContext.class, FIELDS, context, fields(context));
        Privates.set(GeneralTopologyContext.class, "topology", context, topology(context));
    }

    /** Copies a grouping's context, which Storm goes on using for stamped tuples. */
    static WorkerTopologyContext withoutStamp(WorkerTopologyContext context) {
        Map<String, List<Integer>> tasks = new HashMap<>();
        context.getTaskToComponent().values().forEach(id -> tasks.computeIfAbsent(id, context::getComponentTasks));
        return new WorkerTopologyContext(topology(context), context.getConf(), context.getTaskToComponent(), tasks,
                fields(context), context.getStormId(), context.getCodeDir(), context.getPIDDir(),
                context.getThisWorkerPort(), context.getThisWorkerTasks(), Map.of(), Map.of(),
                context.getTaskToNodePort(), context.getAssignmentId(), context.getNodeToHost()) {
            @Override
            public Object getResource(String name) {
                return context.getResource(name);
            }

            @Override
            public ExecutorService getSharedExecutor() {
                return context.getSharedExecutor();
            }
        };
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Map<String, Fields>> fields(GeneralTopologyContext context) {
        var stamped = (Map<String, Map<String, Fields>>) Privates.get(GeneralTopologyContext.class, FIELDS, context);
        Map<String, Map<String, Fields>> plain = new HashMap<>();
        stamped.forEach((component, streams) -> {
            Map<String, Fields> copy = new HashMap<>();
            streams.forEach((stream, fields) ->
                    copy.put(stream, new Fields(fields.toList().stream().filter(f -> !Stamp.FIELD.equals(f)).toList())));
            plain.put(component, copy);
        });
        return plain;
    }

    private static synchronized StormTopology topology(GeneralTopologyContext context) {
        return TOPOLOGIES.computeIfAbsent(context.getRawTopology(), stamped -> {
            StormTopology plain = stamped.deepCopy();
            for (String id : ThriftTopologyUtils.getComponentIds(plain)) {
                ThriftTopologyUtils.getComponentCommon(plain, id).get_streams().values()
                        .forEach(stream -> stream.get_output_fields().remove(Stamp.FIELD));
            }
            return plain;
        });
    }
}
