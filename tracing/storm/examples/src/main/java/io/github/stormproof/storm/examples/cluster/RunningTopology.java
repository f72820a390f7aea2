package io.github.stormproof.storm.examples.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.minidev.json.JSONValue;
import org.apache.storm.Config;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;

/** A submitted topology and its worker JVMs. */
public final class RunningTopology {
    private final LocalStorm storm;
    private final NimbusClient nimbus;
    private final String name;
    private final Path artifacts;
    private final Path logs;
    private final List<Integer> ports;
    private final Map<Integer, ProcessHandle> workersByPort = new HashMap<>();

    RunningTopology(LocalStorm storm, NimbusClient nimbus, String name, Path artifacts, Path logs, List<Integer> ports) {
        this.storm = storm;
        this.nimbus = nimbus;
        this.name = name;
        this.artifacts = artifacts;
        this.logs = logs;
        this.ports = ports;
    }

    /** The workers that have started and are not known to have died. */
    public List<ProcessHandle> workers() {
        ports.forEach(port -> workersByPort.computeIfAbsent(port, this::findWorker));
        return List.copyOf(workersByPort.values());
    }

    /** Whether a worker has died since the last call, other than by killWorker. */
    public boolean lostWorker() {
        return workersByPort.values().removeAll(workers().stream().filter(worker -> !worker.isAlive()).toList());
    }

    /** Sends SIGKILL to the worker of the component's first task, and returns its pid once it is gone. */
    public long killWorker(String component) throws TException, InterruptedException {
        int port = nimbus.getClient().getTopologyInfoByName(name).get_executors().stream()
                .filter(executor -> executor.get_component_id().equals(component))
                .min(Comparator.comparingInt(executor -> executor.get_executor_info().get_task_start()))
                .orElseThrow().get_port();
        ProcessHandle worker = workersByPort.remove(port);
        worker.destroyForcibly();
        storm.await("the killed worker to go", Duration.ofSeconds(10), () -> !worker.isAlive());
        return worker.pid();
    }

    /** The root cause of the first error in a worker's log. */
    public Optional<String> loggedError() {
        return ports.stream().flatMap(port -> logLines(port).stream()
                        .dropWhile(line -> !line.contains(" ERROR ReportError "))
                        .skip(1).limit(1))
                .map(line -> line.replaceFirst("^(java.lang.RuntimeException: )+", "")).findFirst();
    }

    private List<String> logLines(int port) {
        try {
            return Files.readAllLines(logs.resolve("worker-" + port + ".log"));
        } catch (IOException e) {
            return List.of();
        }
    }

    /** Kills the topology, and waits until its workers have run their shutdown hooks and exited. */
    public void kill() throws TException, InterruptedException {
        List<ProcessHandle> workers = workers();
        KillOptions atOnce = new KillOptions();
        atOnce.set_wait_secs(0);
        nimbus.getClient().killTopologyWithOpts(name, atOnce);
        awaitExit(workers);
    }

    /** Storm restarts every worker to give it the new timeout. This waits until the old ones have exited. */
    public void rebalance(int timeoutSeconds) throws TException, InterruptedException {
        List<ProcessHandle> workers = workers();
        workersByPort.clear();
        RebalanceOptions atOnce = new RebalanceOptions();
        atOnce.set_wait_secs(0);
        atOnce.set_topology_conf_overrides(JSONValue.toJSONString(Map.of(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS, timeoutSeconds)));
        nimbus.getClient().rebalance(name, atOnce);
        awaitExit(workers);
    }

    private void awaitExit(List<ProcessHandle> workers) throws InterruptedException {
        storm.await("the workers to exit", Duration.ofSeconds(ClusterSettings.SHUTDOWN_SECONDS),
                () -> workers.stream().noneMatch(ProcessHandle::isAlive));
    }

    /** Null until the slot's worker has written its pid. */
    private ProcessHandle findWorker(int port) {
        try {
            String pid = Files.readString(artifacts.resolve(String.valueOf(port)).resolve("worker.pid"));
            return storm.process(Long.parseLong(pid.trim())).orElse(null);
        } catch (IOException | NumberFormatException e) {
            return null;
        }
    }
}
