package io.github.stormproof.storm;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.storm.Config;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.generated.StormBase;
import org.apache.storm.generated.TopologyStatus;
import org.apache.storm.shade.org.apache.curator.framework.CuratorFramework;
import org.apache.storm.shade.org.apache.zookeeper.KeeperException;
import org.apache.storm.shade.org.apache.zookeeper.data.Stat;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;
import org.apache.storm.zookeeper.ClientZookeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The list in ZooKeeper of every process of a run, by which a journal that is left out is missed.
 *
 * <p>The kill of the topology seals it. A worker enrols and then looks for the kill, and runs no task if it finds
 * one. So a list that is read after the kill names every process that did any work.
 *
 * <p>The list is one node, so it is never seen half deleted. It lies among the topology's errors, where a worker
 * of a secure cluster may write, and which Nimbus deletes with the topology. That can happen before the workers
 * stop, so they watch for the kill and read the list at once.
 */
final class Roster {
    /** The other processes, as last read. The doubt says why they may not be all, and is null if there is none. */
    record View(List<String> peers, boolean killed, String doubt) {}

    /** So many ids fit in the megabyte that ZooKeeper allows a node. */
    static final int CAPACITY = 50_000;
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
    private static final long RETRY_MILLIS = 1000;

    private final String topology;
    private final String process;
    private final String path;
    private final Map<String, Object> conf;
    /** A call to ZooKeeper can block for minutes, which neither its event thread nor a stopping worker may. */
    private final ExecutorService reader = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(),
            Roster::daemon, new ThreadPoolExecutor.DiscardPolicy());
    private final CuratorFramework zooKeeper;
    private volatile boolean watching;
    private volatile String refusal;
    private volatile View view = new View(List.of(), false, null);

    Roster(Map<String, Object> conf, String topology, String process) {
        this.conf = conf;
        this.topology = topology;
        this.process = process;
        path = path(topology);
        // A new session has lost the watch, so every event is a reason to look again.
        zooKeeper = ClientZookeeper.mkClient(conf, ObjectReader.getStrings(conf.get(Config.STORM_ZOOKEEPER_SERVERS)),
                conf.get(Config.STORM_ZOOKEEPER_PORT), String.valueOf(conf.get(Config.STORM_ZOOKEEPER_ROOT)),
                (state, type, node) -> lookSoon(), conf, DaemonType.WORKER);
    }

    static String path(String topology) {
        return ClusterUtils.errorPath(topology, Stamp.FIELD);
    }

    static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "stormproof");
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Adds this process to the list. It waits for a ZooKeeper that does not answer, since the other workers would
     * not miss one that went on. A refusal meets them all, so then it goes on, and none of them can end the run.
     */
    View enrol() throws InterruptedException {
        while (true) {
            try {
                refusal = tryToEnrol();
                if (refusal != null) {
                    LOG.error("stormproof cannot name this run's workers, so it will be inconclusive: {}", refusal);
                }
                watching = true;
                return look();
            } catch (InterruptedException e) {
                throw e;
            } catch (Exception e) {
                LOG.warn("stormproof holds this worker's tasks back until it can reach {} in ZooKeeper", path, e);
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    /** Returns null, or why it is no use to try again. */
    private String tryToEnrol() throws Exception {
        while (true) {
            try {
                Stat stat = new Stat();
                List<String> enrolled = read(stat);
                if (enrolled.contains(process) || enrolled.size() >= CAPACITY) {
                    return null;
                }
                if (!enrolled.isEmpty()) {
                    zooKeeper.setData().withVersion(stat.getVersion()).forPath(path, bytes(String.join("\n", enrolled) + "\n" + process));
                } else if (nothingWasDeleted()) {
                    zooKeeper.create().withACL(DaemonType.WORKER.getDefaultZkAcls(conf)).forPath(path, bytes(process));
                } else if (zooKeeper.checkExists().forPath(path) == null) {
                    return "the list of workers, " + path + " in ZooKeeper, may have been deleted";
                }
            } catch (KeeperException.BadVersionException | KeeperException.NodeExistsException | KeeperException.NoNodeException e) {
                LOG.debug("stormproof lost a race for {}", path, e);
            } catch (KeeperException.NoAuthException | KeeperException.AuthFailedException | KeeperException.InvalidACLException
                    | KeeperException.QuotaExceededException e) {
                return "ZooKeeper refused the list of workers: " + e.getMessage();
            }
        }
    }

    /** A list that began anew would lack the earlier workers. Nimbus makes the errors' node before the topology's. */
    private boolean nothingWasDeleted() throws Exception {
        Stat errors = zooKeeper.checkExists().forPath(ClusterUtils.errorStormRoot(topology));
        Stat base = zooKeeper.checkExists().forPath(ClusterUtils.stormPath(topology));
        return errors != null && base != null && errors.getCzxid() < base.getCzxid() && errors.getCversion() == errors.getNumChildren();
    }

    private void lookSoon() {
        if (watching) {
            reader.submit(this::look); // after a failure, the next event or the stop tries again
        }
    }

    private synchronized View look() throws Exception {
        if (view.killed) {
            return view;
        }
        boolean killed = false;
        try {
            killed = isKilled();
            List<String> enrolled = read(new Stat());
            view = new View(enrolled.stream().filter(id -> !id.equals(process)).toList(), killed, doubt(enrolled));
        } catch (KeeperException.NoAuthException | KeeperException.AuthFailedException e) {
            view = new View(view.peers, killed, "ZooKeeper refused the list of workers: " + e.getMessage());
        }
        return view;
    }

    private String doubt(List<String> enrolled) {
        if (refusal != null) {
            return refusal;
        }
        if (enrolled.size() >= CAPACITY) {
            return "more workers have started than the list in ZooKeeper can name";
        }
        return enrolled.contains(process) ? null : "the list of workers, " + path + " in ZooKeeper, was deleted";
    }

    private boolean isKilled() throws Exception {
        try {
            byte[] base = zooKeeper.getData().watched().forPath(ClusterUtils.stormPath(topology));
            return Utils.deserialize(base, StormBase.class).get_status() == TopologyStatus.KILLED;
        } catch (KeeperException.NoNodeException e) {
            return true;
        }
    }

    private List<String> read(Stat stat) throws Exception {
        try {
            return List.of(new String(zooKeeper.getData().storingStatIn(stat).forPath(path), StandardCharsets.UTF_8).split("\n"));
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    View view() {
        return view;
    }

    /** Takes a last look, for no longer than the given time, and disconnects. */
    View close(long patienceNanos) {
        try {
            return view.killed ? view : reader.submit(this::look).get(patienceNanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("stormproof cannot tell whether the topology was killed", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            reader.shutdownNow();
            daemon(zooKeeper::close).start();
        }
        return new View(view.peers, false, "ZooKeeper did not say in time whether the topology was killed");
    }
}
