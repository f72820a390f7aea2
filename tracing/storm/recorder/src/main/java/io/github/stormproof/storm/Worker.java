package io.github.stormproof.storm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;

/** One process of the contract: one start of a Storm worker. */
final class Worker {
    static final String RESOURCE = Worker.class.getName();
    private static final long FLUSH_MILLIS = 100;
    private static final long SWEEP_MILLIS = 1000;

    final Settings settings;
    final Plan plan;
    final Digests digests;
    final Journal journal;
    /** The process id, as a number. */
    final long tag = new SecureRandom().nextLong();
    final String process = HexFormat.of().toHexDigits(tag);

    private final ProcessSpans spans;
    private final Reaper reaper;
    private final Roster roster;
    private final ScheduledExecutorService chores = Executors.newScheduledThreadPool(2, Roster::daemon);
    /** A Storm worker exits when its tasks change, so these never do. */
    private final List<Integer> local;
    private final List<Task> tasks = new ArrayList<>();
    private final List<String> inFlight = new ArrayList<>();
    /** How long the stop may wait for ZooKeeper, in nanoseconds since the first task was closed. */
    private final long patience;
    private long firstClose;
    private int closed;
    private boolean stopped;

    Worker(Settings settings, Plan plan, WorkerTopologyContext context) {
        this.settings = settings;
        this.plan = plan;
        digests = new Digests(context.getConf());
        local = context.getThisWorkerTasks().stream().filter(task -> !Utils.isSystemId(context.getComponentId(task))).sorted().toList();
        Path folder = Path.of(settings.folder());
        try {
            Owned.traces(folder);
            reaper = new Reaper(folder, context.getStormId(), process);
            journal = Journal.create(folder.resolve(process + Journal.SUFFIX), context.getStormId(), process);
        } catch (IOException e) {
            throw new UncheckedIOException("stormproof cannot record spans in " + folder + ": " + e, e);
        }
        spans = new ProcessSpans(journal, Plan.name(context));
        spans.start(name(context), plan.describe(context, settings));
        journal.flush(); // whoever is enrolled has a journal
        // The other half of the time that Storm allows is for the rest of the worker's shutdown.
        patience = TimeUnit.SECONDS.toNanos(ObjectReader.getInt(context.getConf().get(Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS), 3)) / 2;
        roster = new Roster(context.getConf(), context.getStormId(), process);
    }

    /** Returns once tasks may run. A worker that comes after the topology's kill stops at once: nobody would miss it. */
    synchronized void join() {
        Roster.View view;
        try {
            view = roster.enrol();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stop();
            throw new IllegalStateException("stormproof was interrupted as it waited for ZooKeeper", e);
        }
        spans.assign(process, local, view.peers());
        journal.flush();
        if (view.killed()) {
            stop();
            return;
        }
        chores.scheduleWithFixedDelay(this::keepUp, FLUSH_MILLIS, FLUSH_MILLIS, TimeUnit.MILLISECONDS);
        if (settings.reaping()) {
            chores.scheduleWithFixedDelay(() -> reaper.sweep(spans::reap), 0, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void keepUp() {
        spans.markIfQuiet(Clock.now());
        journal.flush();
    }

    static Worker of(WorkerTopologyContext context) {
        if (context.getResource(RESOURCE) instanceof Worker worker) {
            return worker;
        }
        throw new IllegalStateException("stormproof cannot record: its worker hook was taken out of the topology");
    }

    /** Returns host:port, as Storm's UI names a worker. */
    private static String name(WorkerTopologyContext context) {
        Map<String, String> hosts = context.getNodeToHost() == null ? null : context.getNodeToHost().get();
        String node = String.valueOf(context.getAssignmentId());
        return (hosts == null ? node : hosts.getOrDefault(node, node)) + ":" + context.getThisWorkerPort();
    }

    synchronized void add(Task task) {
        if (stopped) {
            task.close();
        } else {
            tasks.add(task);
        }
    }

    /** The last task stops the recording, because Storm may halt the worker before it runs its hooks. */
    synchronized void remove(Task task) {
        if (!stopped) {
            close(task);
            if (closed == local.size()) {
                stop();
            }
        }
    }

    private void close(Task task) {
        if (closed++ == 0) {
            firstClose = System.nanoTime();
        }
        String work = task.close();
        if (work != null) {
            inFlight.add(work);
        }
    }

    synchronized void stop() {
        if (stopped) {
            return;
        }
        stopped = true;
        tasks.forEach(this::close);
        journal.flush();
        chores.shutdown();
        if (settings.reaping()) {
            reaper.sweep(spans::reap);
        }
        reaper.stopSweeping();
        Roster.View view = roster.close(closed == 0 ? patience : patience - (System.nanoTime() - firstClose));
        if (!view.killed()) {
            tasks.forEach(Task::recordChildDeath);
        }
        if (!view.killed() || view.doubt() != null) {
            spans.stop("left", view.doubt(), view.peers());
        } else if (inFlight.isEmpty()) {
            spans.stop("drained", null, view.peers()); // Storm never knows that a source has "finished"
        } else {
            spans.stop("aborted", "the topology was killed while " + String.join(", ", inFlight), view.peers());
        }
        journal.close();
        reaper.release();
    }
}
