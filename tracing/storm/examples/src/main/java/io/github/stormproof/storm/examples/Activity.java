package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Progress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The launcher's view of the tasks' counters, from which it tells when a run is over. */
final class Activity {
    /** Counters are read one by one, so a balance must last to be believed. */
    private static final Duration QUIET_IF_BALANCED = Duration.ofMillis(300);
    /** Copies that died with a worker, or wait in a window, never balance. */
    private static final Duration QUIET_OTHERWISE = Duration.ofSeconds(3);

    private final Map<String, Progress> spouts = new HashMap<>();
    private final List<Progress> tasks = new ArrayList<>();
    private long lastTotal = -1;
    private long lastChange;

    Activity(List<Component> components, Path scratch) {
        for (Component component : components) {
            for (int index = 0; index < component.parallelism(); index++) {
                String task = Progress.taskName(component.name(), index);
                Progress progress = Progress.of(scratch, task);
                tasks.add(progress);
                if (component.spout()) {
                    spouts.put(task, progress);
                }
            }
        }
    }

    Set<String> spoutTasks() {
        return spouts.keySet();
    }

    boolean started() {
        return tasks.stream().allMatch(task -> task.get(Progress.Counter.STARTS) > 0);
    }

    /** Holds once each task has started after this call. */
    BooleanSupplier allStartAgain() {
        long[] before = tasks.stream().mapToLong(task -> task.get(Progress.Counter.STARTS)).toArray();
        return () -> IntStream.range(0, before.length).allMatch(i -> tasks.get(i).get(Progress.Counter.STARTS) > before[i]);
    }

    long sum(Progress.Counter counter) {
        return tasks.stream().mapToLong(task -> task.get(counter)).sum();
    }

    /** Tells the spouts to emit no new message. */
    void drain() {
        spouts.values().forEach(spout -> spout.set(Progress.Counter.DRAIN, 1));
    }

    /** Whether the spouts have run out and the bolts have gone quiet. It is to be polled. */
    boolean over() {
        long sent = sum(Progress.Counter.SENT);
        long finished = sum(Progress.Counter.FINISHED);
        if (sent + finished != lastTotal || sum(Progress.Counter.BUSY) > 0) {
            lastTotal = sent + finished;
            lastChange = System.nanoTime();
        }
        return System.nanoTime() - lastChange > (sent == finished ? QUIET_IF_BALANCED : QUIET_OTHERWISE).toNanos();
    }
}
