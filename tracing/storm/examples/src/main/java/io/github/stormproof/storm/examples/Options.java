package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.examples.file.Mistake;
import io.github.stormproof.storm.examples.file.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.validation.ConfigValidation;
import org.yaml.snakeyaml.error.YAMLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(name = "run-example", sortOptions = false, usageHelpWidth = 100,
        description = "Runs topology files on a local Apache Storm cluster, and records them for verify.",
        footer = "%nThe exit status is 1 if a run fails, and 2 for a wrong call or a bad file.")
final class Options {
    @Parameters(index = "0", paramLabel = "DIR", description = "Gets traces/, logs/ and state/. With several files, each has DIR/<name>/.")
    Path folder;

    @Parameters(index = "1..*", paramLabel = "FILE.yaml", description = "Topologies, run in turn (default: examples/subscription.yaml).")
    List<Path> files = new ArrayList<>();

    @Option(names = "--workers", paramLabel = "N", description = "How many worker JVMs, whatever the file says.")
    Integer workers;

    @Option(names = "--duration", paramLabel = "D", description = "Stop the spouts after so long, such as 10s.")
    Duration duration;

    @Option(names = "--config", paramLabel = "KEY=VALUE", description = "A Storm setting, with a YAML value. May be repeated.")
    Map<String, String> config = new LinkedHashMap<>();

    @Option(names = "--no-record", description = "Run without the recorder.")
    boolean noRecord;

    @Option(names = "--values", description = "Record each tuple's values.")
    boolean values;

    @Option(names = "--no-reap", description = "Record with Recording.withoutReaping().")
    boolean noReap;

    @Option(names = "--kill-worker", paramLabel = "COMPONENT", description = "Once messages flow, SIGKILL the worker of its first task.")
    String killWorker;

    @Option(names = "--rebalance", paramLabel = "TIMEOUT", description = "Once messages flow, rebalance with this message timeout, which restarts every worker.")
    Duration rebalance;

    @Option(names = "--warm-up", paramLabel = "D", description = "How long to run before --measure begins.")
    Duration warmUp;

    @Option(names = "--measure", paramLabel = "D", description = "Run endless spouts, measure for so long, then again at half the rate, and write measure.json.")
    Duration measure;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help.")
    boolean help;

    boolean measuring() {
        return measure != null;
    }

    void check() {
        refuse(workers != null && workers < 1, "--workers must be at least 1");
        refuse(warmUp != null && !measuring(), "--warm-up needs --measure");
        refuse(measuring() && measure.toMillis() == 0, "--measure must be at least 1ms");
        refuse(measuring() && (duration != null || killWorker != null || rebalance != null),
                "--measure goes with none of --duration, --kill-worker and --rebalance");
        refuse(rebalance != null && rebalance.isZero(), "--rebalance needs a timeout above 0");
        refuse(noRecord && (values || noReap), "--no-record goes with neither --values nor --no-reap");
    }

    Map<String, Object> stormSettings() {
        Map<String, Object> settings = new HashMap<>();
        if (rebalance != null) {
            // The Supervisor polls for new settings, and sleeps through the whole shutdown allowance before a restart.
            settings.put(DaemonConfig.SUPERVISOR_LOCALIZER_UPDATE_BLOB_INTERVAL_SECS, 1);
            settings.put(Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS, 8);
        }
        config.forEach((key, text) -> {
            try {
                settings.put(key, Setting.yaml().load(text));
                ConfigValidation.validateFields(Collections.singletonMap(key, settings.get(key)));
            } catch (YAMLException | IllegalArgumentException e) {
                throw new Mistake("--config " + key + ": " + e.getMessage());
            }
        });
        if (workers != null) {
            settings.put(Config.TOPOLOGY_WORKERS, workers);
        }
        return settings;
    }

    private static void refuse(boolean wrong, String cause) {
        if (wrong) {
            throw new Mistake(cause);
        }
    }
}
