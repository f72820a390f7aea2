package io.github.stormproof.storm.examples.cluster;

import java.util.concurrent.Callable;
import org.apache.storm.Config;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.daemon.supervisor.Supervisor;
import org.apache.storm.utils.Utils;
import org.apache.storm.zookeeper.Zookeeper;
import org.slf4j.LoggerFactory;

/** ZooKeeper, Nimbus and a Supervisor. They share a JVM, which starts sooner than three would. */
public final class Daemons {
    private Daemons() {}

    /** The argument is ZooKeeper's folder. */
    public static void main(String[] arguments) throws Exception {
        Zookeeper.mkInprocessZookeeper(arguments[0], (Integer) Utils.readStormConfig().get(Config.STORM_ZOOKEEPER_PORT));
        start("nimbus", () -> {
            Nimbus.main(new String[0]);
            return null;
        });
        // The Supervisor asks Nimbus for its assignments at once, and backs off for seconds if it gets no answer.
        while (!Ports.isListening((Integer) Utils.readStormConfig().get(Config.NIMBUS_THRIFT_PORT))) {
            Thread.sleep(100);
        }
        start("supervisor", () -> {
            Supervisor.main(new String[0]);
            return null;
        });
    }

    private static void start(String name, Callable<Void> daemon) {
        new Thread(() -> {
            try {
                daemon.call();
            } catch (Exception e) {
                LoggerFactory.getLogger(Daemons.class).error("The {} stopped", name, e);
                Runtime.getRuntime().halt(1);
            }
        }, name).start();
    }
}
