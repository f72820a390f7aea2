package io.github.stormproof.storm.examples.cluster;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;

/** The storm.yaml of a cluster that is private to one machine and quick to react. */
final class ClusterSettings {
    /** How long a worker may take over its shutdown hooks. */
    static final int SHUTDOWN_SECONDS = 30;
    /** For JVMs whose start matters more than their top speed. */
    static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

    private ClusterSettings() {}

    /** The first three ports are the daemons', and the rest are slots. */
    static Map<String, Object> of(Path home, List<Integer> ports, List<String> agent, Map<String, Object> overrides) {
        Map<String, Object> settings = new TreeMap<>();
        for (String period : List.of(DaemonConfig.NIMBUS_MONITOR_FREQ_SECS, DaemonConfig.SUPERVISOR_MONITOR_FREQUENCY_SECS,
                DaemonConfig.SUPERVISOR_HEARTBEAT_FREQUENCY_SECS)) {
            settings.put(period, 1);
        }
        // A worker that finds its assignment gone before the Supervisor's SIGTERM comes exits from the polling thread,
        // which its shutdown then waits for in vain. Assignments never move here, so workers need not poll.
        settings.put(Config.TASK_REFRESH_POLL_SECS, (int) TimeUnit.DAYS.toSeconds(7));
        settings.put(Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS, SHUTDOWN_SECONDS);
        // A stopping worker would wait ten minutes to send its last messages to a peer that has stopped first.
        settings.put(Config.STORM_MESSAGING_NETTY_FLUSH_TIMEOUT_MS, 2000);
        settings.put(Config.STORM_BLOBSTORE_REPLICATION_FACTOR, 1);
        settings.put(DaemonConfig.STORM_NIMBUS_ZOOKEEPER_ACLS_CHECK, false);
        settings.put(DaemonConfig.STORM_NIMBUS_ZOOKEEPER_ACLS_FIXUP, false);
        settings.put(DaemonConfig.STORM_METRIC_STORE_CLASS, "org.apache.storm.metricstore.NoOpMetricStore");
        // Each worker's parent JVM only passes its output on, here to the Supervisor's log.
        settings.put(Config.TOPOLOGY_WORKER_LOGWRITER_CHILDOPTS, String.join(" ", QUICK_START)
                + " -Xmx32m -Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory"
                + " -Dlog4j2.simplelogLevel=INFO");
        settings.putAll(overrides);

        String loopback = InetAddress.getLoopbackAddress().getHostAddress();
        settings.put(Config.STORM_LOCAL_HOSTNAME, loopback);
        settings.put(Config.STORM_ZOOKEEPER_SERVERS, List.of(loopback));
        settings.put(Config.NIMBUS_SEEDS, List.of(loopback));
        settings.put(Config.STORM_ZOOKEEPER_PORT, ports.get(0));
        settings.put(Config.NIMBUS_THRIFT_PORT, ports.get(1));
        settings.put(Config.SUPERVISOR_THRIFT_PORT, ports.get(2));
        settings.put(DaemonConfig.SUPERVISOR_SLOTS_PORTS, ports.subList(3, ports.size()));
        settings.put(DaemonConfig.STORM_SCHEDULER, OwnSlotsScheduler.class.getName());
        settings.put(Config.STORM_LOCAL_DIR, home.resolve("local").toString());
        settings.put(Config.STORM_WORKERS_ARTIFACTS_DIR, home.resolve("artifacts").toString());
        settings.put(DaemonConfig.STORM_LOG4J2_CONF_DIR, home.toString());
        List<String> workerOptions = new ArrayList<>(agent);
        workerOptions.addAll(jvmOptions(overrides.get(Config.WORKER_CHILDOPTS)));
        settings.put(Config.WORKER_CHILDOPTS, workerOptions);
        return settings;
    }

    /** Storm takes JVM options as one string or as a list. */
    static List<String> jvmOptions(Object setting) {
        if (setting instanceof List<?> list) {
            return list.stream().map(String::valueOf).toList();
        }
        return setting == null ? List.of() : List.of(setting.toString().trim().split("\\s+"));
    }
}
