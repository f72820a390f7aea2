package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final Journal journal = new Journal(file, "run", "process", Assertions::fail);

    @Test
    void randomEmitsReadBackThroughOpenTelemetrysClasses() {
        Random random = new Random(1);
        List<Span> earlier = new ArrayList<>();
        List<Consumer<Decoded>> checks = new ArrayList<>();
        for (long n = 1; n <= 2000; n++) {
            long number = n;
            int task = random.nextInt(3);
            String values = "é😀".repeat(random.nextInt(1 << random.nextInt(14)));
            int[] targets = random.ints(random.nextInt(40), 1, Integer.MAX_VALUE).toArray();
            List<Span> anchors = List.copyOf(earlier.subList(Math.max(0, earlier.size() - random.nextInt(200)), earlier.size()));
            long digest = random.nextLong() >>> random.nextInt(64);
            Span span = new TaskSpans(journal, "bolt" + task, task).emit("stream", targets, new Digests.Digest(digest, 0), anchors, null, null, values);
            earlier.add(span);
            if (random.nextInt(50) == 0) {
                journal.flush();
            }
            checks.add(read -> {
                assertEquals(number, read.get("seq"));
                assertEquals(span.id(), read.id());
                assertEquals(span.end(), read.span().getEndTimeUnixNano());
                assertEquals(anchors.isEmpty() ? 0 : anchors.get(0).id(), read.parent());
                assertEquals(anchors.stream().skip(1).map(Span::id).toList(),
                        read.span().getLinksList().stream().map(link -> link.getSpanId().asReadOnlyByteBuffer().getLong()).toList());
                assertEquals(Arrays.stream(targets).asLongStream().boxed().toList(), read.get("targets"));
                assertEquals(String.format("%016x", digest), read.get("digest"));
                assertEquals(values, read.get("values"));
                assertEquals("bolt" + task, read.attributes().get("service.name"));
                assertEquals("run", read.get("run"));
            });
        }
        journal.flush();
        List<Decoded> spans = Decoded.all(file.toByteArray());
        assertEquals(checks.size(), spans.size());
        for (int i = 0; i < spans.size(); i++) {
            checks.get(i).accept(spans.get(i));
        }
    }

    @Test
    void theLastNumberIsThatOfTheLastWholeFrameWhereverTheFileIsTorn(@TempDir Path folder) throws IOException {
        TreeMap<Integer, Long> numberAtEnd = new TreeMap<>();
        numberAtEnd.put(0, 0L);
        long number = 0;
        for (long next : new long[] {1, 24, 127, 128, 152, 16_384, 2_097_152}) {
            for (; number < next - 1; number++) {
                journal.skipNumber();
            }
            new TaskSpans(journal, "bolt", 1).error("e", false);
            journal.flush();
            numberAtEnd.put(file.size(), ++number);
        }
        Path torn = folder.resolve("torn");
        for (int size = 0; size <= file.size(); size++) {
            Files.write(torn, Arrays.copyOf(file.toByteArray(), size));
            assertEquals(numberAtEnd.floorEntry(size).getValue(), Journal.lastNumber(torn), "torn at " + size);
        }
    }

    @Test
    void timesFollowTheNumbersAndTheWallClock() {
        TaskSpans spans = new TaskSpans(journal, "bolt", 1);
        long last = 0;
        for (int i = 0; i < 1000; i++) {
            Instant before = Instant.now();
            long end = spans.emit("stream", new int[0], new Digests.Digest(0, 0), List.of(), null, null, null).end();
            Instant after = Instant.now();
            Instant time = Instant.EPOCH.plusNanos(end);
            assertTrue(end >= last && time.isAfter(before.minusNanos(10_000)) && time.isBefore(after.plusNanos(10_000)),
                    () -> time + " is not from " + before + " to " + after);
            last = end;
        }
    }

    @Test
    void aFlushCoversItsCallersSpansWhileOtherThreadsAddAndFlush() {
        int tasks = 4;
        int each = 5000;
        IntStream.range(0, tasks).mapToObj(task -> CompletableFuture.runAsync(() -> {
            TaskSpans spans = new TaskSpans(journal, "bolt" + task, task);
            for (int i = 1; i <= each; i++) {
                String mark = "<" + task + " " + i + ">";
                spans.error(mark, false);
                if (i % 250 == 0) {
                    journal.flush();
                    assertTrue(file.toString(StandardCharsets.ISO_8859_1).contains(mark), mark);
                }
            }
        }, work -> new Thread(work).start())).toList().forEach(CompletableFuture::join);
        assertEquals(LongStream.rangeClosed(1, tasks * each).boxed().toList(),
                Decoded.all(file.toByteArray()).stream().map(span -> span.get("seq")).toList());
    }

    @Test
    void aWriteErrorIsFatal() throws IOException {
        List<IOException> errors = new ArrayList<>();
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        Journal unwritable = new Journal(closed, "run", "process", errors::add);
        new TaskSpans(unwritable, "bolt", 1).error("e", false);
        assertTrue(errors.isEmpty());
        unwritable.flush();
        assertEquals(1, errors.size());
    }

    @Test
    void aFileIsNeverOverwritten(@TempDir Path folder) throws IOException {
        Path taken = Files.writeString(folder.resolve("taken"), "text");
        assertThrows(FileAlreadyExistsException.class, () -> Journal.create(taken, "run", "process"));
        assertEquals("text", Files.readString(taken));
    }
}
