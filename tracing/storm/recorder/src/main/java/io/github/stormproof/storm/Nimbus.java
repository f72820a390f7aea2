package io.github.stormproof.storm;

import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.storm.Config;
import org.apache.storm.cluster.ClusterStateContext;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.cluster.IStormClusterState;
import org.apache.storm.generated.StormBase;
import org.apache.storm.generated.TopologyStatus;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.utils.ObjectReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what Nimbus has put in ZooKeeper. A worker is not told why it is stopped. */
final class Nimbus {
    private static final Logger LOG = LoggerFactory.getLogger(Nimbus.class);

    private Nimbus() {}

    /** Says whether the run is over. In doubt it says no, which can only leave the run inconclusive. */
    static boolean hasKilled(GeneralTopologyContext context) {
        FutureTask<Boolean> answer = new FutureTask<>(() -> ask(context.getConf(), context.getStormId()));
        Thread asking = new Thread(answer, "stormproof");
        asking.setDaemon(true);
        asking.start();
        // The other half of the time that Storm allows is for the rest of the worker's shutdown.
        long patience = ObjectReader.getInt(context.getConf().get(Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS), 3) * 500L;
        try {
            return answer.get(patience, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("stormproof cannot tell whether the topology was killed", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    private static boolean ask(Map<String, Object> conf, String topology) throws Exception {
        IStormClusterState cluster = ClusterUtils.mkStormClusterState(conf, new ClusterStateContext(DaemonType.WORKER, conf));
        try {
            StormBase base = cluster.stormBase(topology, null);
            return base == null || base.get_status() == TopologyStatus.KILLED;
        } finally {
            cluster.disconnect();
        }
    }
}
