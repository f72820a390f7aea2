package io.github.stormproof.storm.examples.cluster;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import net.minidev.json.JSONValue;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;
import org.yaml.snakeyaml.Yaml;

/** A Storm cluster on this machine, which lives in a temporary folder and ends with the launcher. */
public final class LocalStorm implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofMinutes(2);

    private final Path home;
    private final Queue<Integer> unusedSlots = new ArrayDeque<>();
    private FileChannel lifeline;
    private Process daemons;
    private Path log;
    private NimbusClient nimbus;
    private volatile boolean closed;

    public LocalStorm() throws IOException {
        home = Files.createTempDirectory("stormproof-storm-");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** A folder that goes with the cluster. */
    public Path scratch(String name) throws IOException {
        return Files.createDirectories(home.resolve("scratch").resolve(name));
    }

    public boolean isClosed() {
        return closed;
    }

    public void start(Path logs, int slots, Map<String, Object> overrides) throws IOException, TException, InterruptedException {
        List<Integer> ports = Ports.free(3 + slots);
        unusedSlots.addAll(ports.subList(3, ports.size()));
        log = logs.resolve("cluster.log");
        Map<String, Object> settings = launchDaemons(ports, overrides);
        await("Storm to start", START_LIMIT, () -> Ports.isListening(ports.get(2)));
        nimbus = NimbusClient.Builder.withConf(Utils.merge(Utils.readDefaultConfig(), settings)).build();
    }

    private synchronized Map<String, Object> launchDaemons(List<Integer> ports, Map<String, Object> overrides) throws IOException {
        Path lock = home.resolve("lifeline");
        lifeline = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        lifeline.lock();
        List<String> agent = List.of("-javaagent:" + ownJar() + "=" + lock, "-Djava.net.preferIPv4Stack=true");
        Map<String, Object> settings = ClusterSettings.of(home, ports, agent, overrides);
        Path settingsFile = Files.writeString(home.resolve("storm.yaml"), new Yaml().dump(settings));
        for (String name : List.of("worker.xml", "daemons.xml")) {
            try (InputStream content = LocalStorm.class.getResourceAsStream("/logging/" + name)) {
                Files.copy(content, home.resolve(name));
            }
        }

        String classPath = ownJar() + File.pathSeparator + ownJar().resolveSibling("lib").resolve("*");
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(agent);
        command.addAll(ClusterSettings.QUICK_START);
        command.addAll(List.of("-Xmx512m", "-Dstorm.home=" + home, "-Dstorm.conf.file=" + settingsFile,
                "-Dlog4j.configurationFile=" + home.resolve("daemons.xml"), "-Dzookeeper.forceSync=no",
                "-cp", classPath, Daemons.class.getName(), home.resolve("zookeeper").toString()));
        ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile())
                .redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().remove("STORM_CONF_DIR");
        builder.environment().put("STORM_EXT_CLASSPATH", classPath);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        daemons = builder.start();
        return settings;
    }

    /** Submits a topology, whose workers log to the given folder. */
    public RunningTopology submit(String name, StormTopology topology, Map<String, Object> settings, Path logs, boolean topSpeed)
            throws TException {
        Map<String, Object> conf = new HashMap<>(settings);
        List<Integer> ports = Stream.generate(unusedSlots::remove).limit((Integer) conf.get(Config.TOPOLOGY_WORKERS)).toList();
        conf.put(OwnSlotsScheduler.PORTS, ports);
        List<String> options = new ArrayList<>(topSpeed ? List.of() : ClusterSettings.QUICK_START);
        options.add("-Xmx" + conf.getOrDefault(Config.WORKER_HEAP_MEMORY_MB, 768) + "m");
        options.add("-Dstormproof.example.logs=" + logs);
        if (conf.toString().matches("(?s).*-XX:\\+Use\\w+GC.*")) {
            // A JVM refuses to start with two collectors.
            options.remove("-XX:+UseSerialGC");
        }
        options.addAll(ClusterSettings.jvmOptions(conf.get(Config.TOPOLOGY_WORKER_CHILDOPTS)));
        conf.put(Config.TOPOLOGY_WORKER_CHILDOPTS, options);

        String jar = StormSubmitter.submitJarAs(Utils.readDefaultConfig(), ownJar().toString(), null, nimbus);
        nimbus.getClient().submitTopology(name, jar, JSONValue.toJSONString(conf), Utils.addVersions(topology));
        String id = nimbus.getClient().getTopologySummaryByName(name).get_id();
        return new RunningTopology(this, nimbus, name, home.resolve("artifacts").resolve(id), logs, ports);
    }

    /** Polls until the condition holds, and fails if the cluster dies or the time runs out. */
    public void await(String what, Duration limit, BooleanSupplier condition) throws InterruptedException {
        if (!holdsWithin(limit, condition)) {
            throw new RunFailure("waited " + limit.toSeconds() + " s in vain for " + what + "; see " + log);
        }
    }

    public boolean holdsWithin(Duration limit, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (!daemons.isAlive()) {
                throw new RunFailure("Storm's daemons stopped with status " + daemons.exitValue() + "; see " + log);
            }
            long left = limit.toNanos() - (System.nanoTime() - start);
            if (left <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(left, TimeUnit.MILLISECONDS.toNanos(50)));
        }
        return true;
    }

    /** The process with this pid, provided that the cluster started it. */
    Optional<ProcessHandle> process(long pid) {
        return ProcessHandle.of(pid).filter(worker ->
                worker.parent().flatMap(ProcessHandle::parent).filter(daemons.toHandle()::equals).isPresent());
    }

    /** The daemons hold nothing worth saving, so they get no time to shut down. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (daemons != null) {
            List<ProcessHandle> workers = daemons.descendants().toList();
            daemons.destroyForcibly();
            workers.forEach(ProcessHandle::destroyForcibly);
            daemons.onExit().join();
        }
        IOUtils.closeQuietly(lifeline);
        FileUtils.deleteQuietly(home.toFile());
    }

    private static Path ownJar() {
        return Path.of(URI.create(LocalStorm.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
