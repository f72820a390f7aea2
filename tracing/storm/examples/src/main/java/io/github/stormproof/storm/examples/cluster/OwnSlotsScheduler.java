package io.github.stormproof.storm.examples.cluster;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.Cluster;
import org.apache.storm.scheduler.ExecutorDetails;
import org.apache.storm.scheduler.IScheduler;
import org.apache.storm.scheduler.Topologies;
import org.apache.storm.scheduler.TopologyDetails;
import org.apache.storm.scheduler.WorkerSlot;

/**
 * Deals a topology's executors, in the order of their task ids, to slots that no other topology uses.
 * Storm's default would reuse the last topology's slots, which sleep through the whole shutdown allowance.
 */
public final class OwnSlotsScheduler implements IScheduler {
    /** The topology setting that lists its slots. */
    static final String PORTS = "stormproof.example.ports";

    @Override
    public void prepare(Map<String, Object> conf, StormMetricsRegistry metrics) {
        // It has no settings of its own.
    }

    @Override
    public void schedule(Topologies topologies, Cluster cluster) {
        for (TopologyDetails topology : cluster.needsSchedulingTopologies()) {
            List<?> ports = (List<?>) topology.getConf().get(PORTS);
            List<ExecutorDetails> executors = topology.getExecutors().stream()
                    .sorted(Comparator.comparingInt(ExecutorDetails::getStartTask)).toList();
            for (WorkerSlot slot : cluster.getAvailableSlots()) {
                List<ExecutorDetails> share = IntStream.range(0, executors.size())
                        .filter(i -> ((Number) ports.get(i % ports.size())).intValue() == slot.getPort())
                        .mapToObj(executors::get).toList();
                if (!share.isEmpty()) {
                    cluster.assign(slot, topology.getId(), share);
                }
            }
        }
    }

    @Override
    public Map<String, Map<String, Double>> config() {
        return Map.of();
    }
}
