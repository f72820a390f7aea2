package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.examples.cluster.LocalStorm;
import io.github.stormproof.storm.examples.cluster.RunFailure;
import io.github.stormproof.storm.examples.file.Durations;
import io.github.stormproof.storm.examples.file.Mistake;
import io.github.stormproof.storm.examples.file.TopologyFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.storm.thrift.TException;
import picocli.CommandLine;

/** The launcher behind run-example. */
public final class Main {
    private static final int FAILED = 1;
    private static final int WRONG_CALL = 2;

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Options options = new Options();
        CommandLine line = new CommandLine(options).setExpandAtFiles(false).registerConverter(Duration.class, text -> {
            try {
                return Durations.parse(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        });
        try {
            line.parseArgs(arguments);
        } catch (CommandLine.ParameterException e) {
            System.exit(complain(WRONG_CALL, e.getMessage() + "; try --help"));
        }
        if (options.help) {
            line.usage(System.out);
        } else {
            System.exit(run(options));
        }
    }

    private static int run(Options options) throws IOException {
        try (LocalStorm storm = new LocalStorm()) {
            try {
                runAll(options, storm);
                return 0;
            } catch (Mistake e) {
                return complain(WRONG_CALL, e.getMessage());
            } catch (IOException | TException | InterruptedException | RuntimeException e) {
                // After a signal, whatever broke did so because the cluster was taken away.
                return storm.isClosed() ? FAILED : complain(FAILED, e instanceof RunFailure ? e.getMessage() : e.toString());
            }
        }
    }

    private static void runAll(Options options, LocalStorm storm) throws IOException, TException, InterruptedException {
        options.check();
        Path folder = options.folder.toAbsolutePath().normalize();
        List<Path> paths = options.files.isEmpty() ? List.of(Path.of(System.getProperty("stormproof.example.default"))) : options.files;
        Set<String> names = new HashSet<>();
        List<Run> runs = new ArrayList<>();
        for (Path path : paths) {
            TopologyFile file = new TopologyFile(path);
            if (!names.add(file.name())) {
                throw file.root().at("name").mistake("an earlier file has the name \"" + file.name() + "\" too");
            }
            runs.add(new Run(file, options, paths.size() == 1 ? folder : folder.resolve(file.name()), storm));
        }
        Path logs = folder.resolve("logs");
        try {
            if (!Files.isDirectory(folder)) {
                Files.setPosixFilePermissions(Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
            }
            Files.createDirectories(logs);
        } catch (IOException e) {
            throw new Mistake(options.folder + ": cannot create the folder: " + e.getMessage());
        }
        storm.start(logs, runs.stream().mapToInt(Run::workers).sum(), options.stormSettings());
        for (Run run : runs) {
            run.execute();
        }
    }

    private static int complain(int status, String message) {
        System.err.println("run-example: " + message.replaceAll("\\s*\n\\s*", " "));
        return status;
    }
}
