package io.github.stormproof.storm;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.cluster.DaemonType;
import org.apache.storm.generated.StormBase;
import org.apache.storm.generated.TopologyStatus;
import org.apache.storm.shade.org.apache.curator.framework.CuratorFramework;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.shade.org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.apache.storm.utils.CuratorUtils;
import org.apache.storm.utils.Utils;
import org.apache.storm.utils.ZookeeperAuthInfo;

/** A real ZooKeeper with one topology in it, whose nodes are made and changed as Nimbus does. */
final class Cluster implements AutoCloseable {
    static final String RUN = "run";
    private static final String NIMBUS = "nimbus:secret";

    /** A worker's settings. */
    final Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
    final CuratorFramework nimbus;
    private final Path folder;
    private ServerCnxnFactory server;
    private int port;

    Cluster(Path folder, boolean secure) throws Exception {
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.preAllocSize", "64");
        this.folder = folder;
        start();
        List<String> hosts = List.of(InetAddress.getLoopbackAddress().getHostAddress());
        conf.putAll(Map.of(Config.STORM_ZOOKEEPER_SERVERS, hosts, Config.STORM_ZOOKEEPER_PORT, port, Config.STORM_ZOOKEEPER_ROOT, ""));
        if (secure) {
            conf.putAll(Map.of(Config.STORM_ZOOKEEPER_TOPOLOGY_AUTH_SCHEME, "digest", Config.STORM_ZOOKEEPER_TOPOLOGY_AUTH_PAYLOAD, "run:secret",
                    Config.STORM_ZOOKEEPER_SUPERACL, "digest:" + DigestAuthenticationProvider.generateDigest(NIMBUS)));
        }
        nimbus = CuratorUtils.newCuratorStarted(conf, hosts, port, new ZookeeperAuthInfo("digest", NIMBUS.getBytes("UTF-8")), null);
        for (String subtree : List.of(ClusterUtils.ERRORS_SUBTREE, ClusterUtils.STORMS_SUBTREE)) {
            nimbus.create().withACL(secure ? DaemonType.NIMBUS_SUPERVISOR_ZK_ACLS : null).forPath(subtree);
        }
        nimbus.create().withACL(ClusterUtils.mkTopoReadWriteAcls(conf)).forPath(ClusterUtils.errorStormRoot(RUN));
        nimbus.create().withACL(ClusterUtils.mkTopoReadOnlyAcls(conf)).forPath(ClusterUtils.stormPath(RUN), base(TopologyStatus.ACTIVE));
    }

    void start() throws IOException, InterruptedException {
        server = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.startup(new ZooKeeperServer(folder.toFile(), folder.toFile(), 2000));
        port = server.getLocalPort();
    }

    void stop() {
        server.shutdown();
    }

    void kill() throws Exception {
        nimbus.setData().forPath(ClusterUtils.stormPath(RUN), base(TopologyStatus.KILLED));
    }

    void delete(String path) throws Exception {
        nimbus.delete().deletingChildrenIfNeeded().forPath(path);
    }

    private static byte[] base(TopologyStatus status) {
        return Utils.serialize(new StormBase(RUN, status, 1));
    }

    @Override
    public void close() {
        nimbus.close();
        stop();
    }
}
