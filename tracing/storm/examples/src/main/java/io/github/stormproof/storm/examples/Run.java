package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.Recording;
import io.github.stormproof.storm.examples.cluster.LocalStorm;
import io.github.stormproof.storm.examples.cluster.RunFailure;
import io.github.stormproof.storm.examples.cluster.RunningTopology;
import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.file.Durations;
import io.github.stormproof.storm.examples.file.Mistake;
import io.github.stormproof.storm.examples.file.TopologyFile;
import io.github.stormproof.storm.examples.state.MeasureWindow;
import io.github.stormproof.storm.examples.state.Progress;
import io.github.stormproof.storm.examples.twins.Wiring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.thrift.TException;
import org.apache.storm.validation.ConfigValidation;

/** One topology's run, from submitting it to its workers' exit. Whatever can be refused is refused on construction. */
final class Run {
    private static final Duration START_LIMIT = Duration.ofMinutes(2);
    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(30);
    /** With a producer batch size above 1, the last tuples from another worker may never be handed over. */
    private static final Duration BENCHMARK_DRAIN_LIMIT = Duration.ofSeconds(1);
    private static final Duration NO_LIMIT = Duration.ofNanos(Long.MAX_VALUE);
    /** How long messages flow before --kill-worker or --rebalance strikes. */
    private static final Duration BEFORE_FAULT = Duration.ofMillis(500);

    private final TopologyFile file;
    private final Options options;
    private final Path folder;
    private final Path scratch;
    private final LocalStorm storm;
    private final Map<String, Object> settings;
    private final StormTopology topology;
    private final Activity activity;
    /** In Storm, an exception in a bolt ends its worker. */
    private final boolean crashesExpected;
    private RunningTopology running;

    Run(TopologyFile file, Options options, Path folder, LocalStorm storm) throws IOException {
        this.file = file;
        this.options = options;
        this.folder = folder;
        this.storm = storm;
        refuseUsedFolder();
        List<String> names = file.components().stream().map(Component::name).toList();
        if (options.killWorker != null && !names.contains(options.killWorker)) {
            throw file.root().unknown("component for --kill-worker", options.killWorker, names);
        }
        settings = file.stormSettings();
        try {
            ConfigValidation.validateFields(settings);
        } catch (IllegalArgumentException e) {
            throw file.root().at("storm").mistake(e.getMessage());
        }
        settings.putAll(options.stormSettings());
        scratch = storm.scratch(file.name());
        topology = recorded(TwinTopology.build(file,
                component -> new Wiring(file, component, folder.resolve("state"), scratch, options.measuring())));
        activity = new Activity(file.components().stream().filter(each -> each.spout() || !options.measuring()).toList(), scratch);
        crashesExpected = file.components().stream().anyMatch(component -> component.option("panic_every").given());
    }

    int workers() {
        return (Integer) settings.get(Config.TOPOLOGY_WORKERS);
    }

    void execute() throws IOException, TException, InterruptedException {
        long start = System.nanoTime();
        Files.createDirectories(folder.resolve("logs"));
        if (!options.measuring()) {
            Files.createDirectories(folder.resolve("state"));
        }
        running = storm.submit(file.name(), topology, settings, folder.resolve("logs"), options.measuring());
        storm.await("the tasks of " + file.name() + " to start", START_LIMIT, watching(activity::started));
        if (options.measuring()) {
            measure();
        } else {
            runToEnd();
        }
        activity.drain();
        if (!storm.holdsWithin(options.measuring() ? BENCHMARK_DRAIN_LIMIT : DRAIN_LIMIT, watching(activity::over))) {
            say("ending with tuples still in flight");
        }
        running.kill();
        say(String.format(Locale.ROOT, "ran on Storm in %.1f s, into %s", (System.nanoTime() - start) / 1e9, folder));
    }

    private void runToEnd() throws TException, InterruptedException {
        long start = System.nanoTime();
        Duration limit = options.duration == null || options.duration.isZero() ? NO_LIMIT : options.duration;
        if (options.killWorker != null || options.rebalance != null) {
            storm.holdsWithin(limit, watching(() -> activity.sum(Progress.Counter.FINISHED) > 0 || activity.over()));
            pause(BEFORE_FAULT);
        }
        if (options.killWorker != null) {
            long starts = activity.sum(Progress.Counter.STARTS);
            say("killed the worker of " + options.killWorker + ", pid " + running.killWorker(options.killWorker));
            storm.await("the killed worker to restart", START_LIMIT, watching(() -> activity.sum(Progress.Counter.STARTS) > starts));
        }
        if (options.rebalance != null) {
            BooleanSupplier restarted = activity.allStartAgain();
            running.rebalance(Durations.wholeSeconds(options.rebalance));
            say("rebalanced with a new timeout");
            storm.await("the tasks to start in their new workers", START_LIMIT, watching(restarted));
        }
        storm.holdsWithin(limit.minusNanos(System.nanoTime() - start), watching(activity::over));
    }

    private void measure() throws IOException, InterruptedException {
        // The spouts need a moment to hear of the window.
        long start = System.currentTimeMillis() + Math.max(100, options.warmUp == null ? 0 : options.warmUp.toMillis());
        MeasureWindow window = new MeasureWindow(start, start + options.measure.toMillis());
        window.announce(scratch);
        pause(Duration.ofMillis(window.startMillis() - System.currentTimeMillis()));
        List<ProcessHandle> workers = running.workers();
        Duration cpuBefore = Measurement.cpuTime(workers);
        pause(Duration.ofMillis(window.endMillis() - System.currentTimeMillis()));
        Duration cpuTime = Measurement.cpuTime(workers).minus(cpuBefore);
        Histogram top = latencies(window);
        Files.writeString(folder.resolve("measure.json"), Measurement.json(window, top, latencies(window.atHalfRate()), cpuTime, workers));
    }

    private Histogram latencies(MeasureWindow window) throws IOException, InterruptedException {
        pause(Duration.ofMillis(window.endMillis() - System.currentTimeMillis()));
        List<Path> reports = activity.spoutTasks().stream().map(task -> window.reportFile(scratch, task)).toList();
        storm.await("the spouts' latencies", DRAIN_LIMIT, watching(() -> reports.stream().allMatch(Files::exists)));
        return Measurement.latencies(reports);
    }

    private void pause(Duration duration) throws InterruptedException {
        storm.holdsWithin(duration, watching(() -> false));
    }

    /** Fails the run when a worker dies unasked, as Storm would restart it for ever. */
    private BooleanSupplier watching(BooleanSupplier condition) {
        return () -> {
            if (running.lostWorker() && !crashesExpected) {
                throw new RunFailure(file.name() + ": a worker died" + running.loggedError().map(error -> " of " + error).orElse("")
                        + "; see " + folder.resolve("logs"));
            }
            return condition.getAsBoolean();
        };
    }

    private StormTopology recorded(StormTopology plain) {
        boolean values = file.root().at("record_values").flag(false) || options.values;
        if (options.noRecord) {
            return plain;
        }
        Recording recording = Recording.to(folder)
                .withUniqueIds(file.components().stream().filter(Component::hasUniqueIds).map(Component::name).toArray(String[]::new))
                .withDurable(file.components().stream().filter(Component::isDurable).map(Component::name).toArray(String[]::new));
        recording = values ? recording.withValues() : recording;
        recording = options.noReap ? recording.withoutReaping() : recording;
        try {
            return recording.wrap(plain);
        } catch (IllegalArgumentException e) {
            throw file.root().mistake(e.getMessage());
        }
    }

    /** Old ledgers count too, since the spouts would resume from them. */
    private void refuseUsedFolder() {
        for (String part : List.of("traces", "state")) {
            String[] files = folder.resolve(part).toFile().list();
            if (files != null && files.length > 0) {
                throw new Mistake(folder.resolve(part) + " already holds a run; choose another folder");
            }
        }
    }

    private void say(String message) {
        System.out.println(file.name() + ": " + message);
    }
}
