package io.github.stormproof.storm;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.task.TopologyContext;
import org.slf4j.LoggerFactory;

/**
 * Makes a topology record every emit, transfer and ack, for {@code verify} to judge.
 *
 * <pre>{@code
 * StormSubmitter.submitTopology(name, conf, Recording.to(Path.of("/var/runs/orders")).wrap(topology));
 * }</pre>
 */
public final class Recording {
    /** A key of a bolt's own configuration. If it is true, that is as if {@link #withStateful} named the bolt. */
    public static final String STATEFUL = "stormproof.stateful";

    private final Settings settings;

    private Recording(Settings settings) {
        this.settings = settings;
    }

    /** Each worker writes a journal into {@code dir/traces/} on its own machine. */
    public static Recording to(Path dir) {
        return new Recording(new Settings(dir.toAbsolutePath().resolve("traces").toString(), false, true, Map.of(), Set.of()));
    }

    /** Puts each tuple's values in its emit span. */
    public Recording withValues() {
        return new Recording(new Settings(settings.folder(), true, settings.reaping(), settings.promises(), settings.stateful()));
    }

    /**
     * Keeps workers from vouching for the journals of dead ones. Use it on a network file system, where a
     * worker that is only cut off can lose its lock.
     */
    public Recording withoutReaping() {
        return new Recording(new Settings(settings.folder(), settings.values(), false, settings.promises(), settings.stateful()));
    }

    /**
     * Promises that, in each of these spouts, one id is one message, in whichever task or worker it is emitted. A
     * message that another task or a restarted worker sends again can then be shown to be done. A KafkaSpout
     * needs neither this nor {@link #withDurable}.
     */
    public Recording withUniqueIds(String... spouts) {
        return promising("unique_ids", spouts);
    }

    /**
     * Promises unique ids, and that these spouts send again after a crash whatever they had read and was not acked, as
     * one that commits offsets after acks does.
     */
    public Recording withDurable(String... spouts) {
        return promising("durable", spouts);
    }

    /**
     * Says that these bolts keep state in memory. The run then fails if one of their tasks restarts with work done, or
     * handles a message twice. It is not for Storm's IStatefulBolt, whose state may outlive its worker.
     */
    public Recording withStateful(String... bolts) {
        return new Recording(settings.withStateful(bolts));
    }

    private Recording promising(String flag, String... spouts) {
        return new Recording(settings.promising(flag, spouts));
    }

    /**
     * Lets a spout say that it will not replay a message that has failed, which is then lost. It does nothing in a
     * topology that is not recorded.
     *
     * @param context the one that the spout was opened with
     */
    public static void giveUp(TopologyContext context, Object messageId, String reason) {
        if (context.getTaskData(SpoutTask.KEY) instanceof SpoutTask task && !task.giveUp(messageId, reason)) {
            LoggerFactory.getLogger(Recording.class)
                    .warn("stormproof records no give-up of {}, which is not a failed message that awaits its replay", messageId);
        }
    }

    /**
     * Returns the topology to submit, and leaves the given one as it is.
     *
     * @throws IllegalArgumentException if a component cannot be recorded faithfully, or a setting does not fit the component that it names
     */
    public StormTopology wrap(StormTopology topology) {
        return Rewriter.rewrite(topology, settings);
    }
}
