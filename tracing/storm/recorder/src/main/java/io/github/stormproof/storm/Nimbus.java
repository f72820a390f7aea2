package io.github.stormproof.storm;

import java.util.Map;
import org.apache.storm.cluster.ClusterStateContext;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.cluster.IStormClusterState;
import org.apache.storm.generated.StormBase;
import org.apache.storm.generated.TopologyStatus;
import org.apache.storm.task.GeneralTopologyContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what Nimbus has put in ZooKeeper. A worker is not told why it is stopped. */
final class Nimbus {
    private static final Logger LOG = LoggerFactory.getLogger(Nimbus.class);

    private Nimbus() {}

    /** Says whether the run is over. In doubt it says no, which can only leave the run inconclusive. */
    static boolean hasKilled(GeneralTopologyContext context) {
        Map<String, Object> conf = context.getConf();
        try {
            IStormClusterState cluster = ClusterUtils.mkStormClusterState(conf, new ClusterStateContext(DaemonType.WORKER, conf));
            try {
                StormBase base = cluster.stormBase(context.getStormId(), null);
                return base == null || base.get_status() == TopologyStatus.KILLED;
            } finally {
                cluster.disconnect();
            }
        } catch (Exception e) {
            LOG.warn("stormproof cannot tell whether the topology was killed", e);
            return false;
        }
    }
}
