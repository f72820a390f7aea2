package io.github.stormproof.storm;

import java.nio.file.Path;
import org.apache.storm.generated.StormTopology;

/**
 * Makes a topology record every emit, transfer and ack, for {@code verify} to judge.
 *
 * <pre>{@code
 * StormSubmitter.submitTopology(name, conf, Recording.to(Path.of("/var/runs/orders")).wrap(topology));
 * }</pre>
 */
public final class Recording {
    private final Settings settings;

    private Recording(Settings settings) {
        this.settings = settings;
    }

    /** Each worker writes a journal into {@code dir/traces/} on its own machine. */
    public static Recording to(Path dir) {
        return new Recording(new Settings(dir.toAbsolutePath().resolve("traces").toString(), false, true));
    }

    /** Puts each tuple's values in its emit span. */
    public Recording withValues() {
        return new Recording(new Settings(settings.folder(), true, settings.reaping()));
    }

    /**
     * Keeps workers from vouching for the journals of dead ones. Use it on a network file system, where a
     * worker that is only cut off can lose its lock.
     */
    public Recording withoutReaping() {
        return new Recording(new Settings(settings.folder(), settings.values(), false));
    }

    /**
     * Returns the topology to submit, and leaves the given one as it is.
     *
     * @throws IllegalArgumentException if a component cannot be recorded faithfully
     */
    public StormTopology wrap(StormTopology topology) {
        return Rewriter.rewrite(topology, settings);
    }
}
