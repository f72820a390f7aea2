package io.github.stormproof.storm.examples.state;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a spout task has heard from Storm, written without the recorder's help: lines of "ack ID" and "fail ID". */
public final class Ledger {
    private final Path file;

    public Ledger(Path folder, String task) {
        file = folder.resolve(task + ".ledger");
        append("");
    }

    public void ack(Object id) {
        append("ack " + id + "\n");
    }

    public void fail(Object id) {
        append("fail " + id + "\n");
    }

    /** The ids on the lines that start with this word, for a spout whose ids are numbers. */
    public List<Long> heard(String word) {
        try (Stream<String> lines = Files.lines(file)) {
            return lines.map(line -> line.split(" ")).filter(line -> line[0].equals(word))
                    .map(line -> Long.valueOf(line[1])).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Nothing is buffered, so that a killed worker loses no line. */
    private void append(String text) {
        try (FileOutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
