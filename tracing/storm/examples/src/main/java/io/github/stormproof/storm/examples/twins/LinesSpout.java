package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Values;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Emits each line of a file, once or over and over. */
public final class LinesSpout extends NumberedSpout {
    private final String path;
    private final boolean repeat;
    private transient List<String> lines;

    public LinesSpout(Component component, Wiring wiring, int maxAttempts, Path folder) {
        super(component, wiring, maxAttempts);
        Path file = folder.resolve(component.option("path").text());
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw component.option("path").mistake("\"" + file + "\" is not a readable file");
        }
        path = file.toString();
        repeat = component.option("repeat").flag(false) || wiring.lean;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        StringWriter text = new StringWriter();
        try (Reader reader = new UnicodeReader(Files.newInputStream(Path.of(path)))) {
            reader.transferTo(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // String.lines would also break at a lone CR.
        List<String> parts = Arrays.asList(text.toString().split("\r?\n", -1));
        lines = List.copyOf(parts.get(parts.size() - 1).isEmpty() ? parts.subList(0, parts.size() - 1) : parts);
        super.open(conf, context, output);
    }

    @Override
    long last() {
        return repeat && !lines.isEmpty() ? Long.MAX_VALUE : lines.size();
    }

    @Override
    List<Object> values(long number) {
        return new Values(lines.get((int) ((number - 1) % lines.size())));
    }
}
