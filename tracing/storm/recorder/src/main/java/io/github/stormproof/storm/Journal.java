package io.github.stormproof.storm;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Numbers a process's spans and appends them to a file of frames: a big-endian length of four bytes, then OTLP
 * TracesData. Spans are in the order of their numbers, and each ends with its number, so a frame ends with its
 * highest. One frame fills while another is written: this object's lock is for the file, and comes before the other.
 */
final class Journal {
    static final String SUFFIX = ".otlp";
    /** Small enough that two frames leave most of a core's cache to Storm. */
    private static final int FRAME_SIZE = 64 << 10;
    private static final long INSTANT = 1000;
    private static final int HALT_STATUS = 1;
    private static final Proto SCOPE = new Proto(0).text(1, "stormproof");

    private final OutputStream out;
    private final String run;
    private final String process;
    private final Consumer<IOException> fatal;
    private final SplittableRandom ids = new SplittableRandom(new SecureRandom().nextLong());
    private final Map<String, Proto> resources = new HashMap<>();

    private Proto writing = new Proto(FRAME_SIZE);

    /** Guards the ids, the resources and all below. */
    private final Object filling = new Object();
    private Proto frame = new Proto(FRAME_SIZE);
    /** The service whose spans are being appended, and where its two enclosing messages begin. */
    private String service;
    private int resourceSpans;
    private int scopeSpans;
    private long number;
    private long latest;

    Journal(OutputStream out, String run, String process, Consumer<IOException> fatal) {
        this.out = out;
        this.run = run;
        this.process = process;
        this.fatal = fatal;
    }

    /** Uses a stream and not a channel, which Storm's interrupts would close. */
    static Journal create(Path path, String run, String process) throws IOException {
        return new Journal(new FileOutputStream(Owned.file(path).toFile()), run, process, error -> halt(path, error));
    }

    /** To go on, or even to shut down in order, would let effects leave the process without their spans. */
    private static void halt(Path path, IOException error) {
        String message = "stormproof cannot write " + path + ", and halts this worker: " + error.getMessage();
        LoggerFactory.getLogger(Journal.class).error(message);
        // Storm sends System.err to its log, which may not be written in time.
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8).println(message);
        Runtime.getRuntime().halt(HALT_STATUS);
    }

    /** Appends a span, which lasts from its parent's end if sinceParent. Without a parent it starts a trace. */
    Span add(String serviceName, SpanFields fields, Span parent, boolean sinceParent) {
        Span span;
        boolean full;
        synchronized (filling) {
            long now = Clock.now(); // under the lock, so that times are in the order of the numbers
            latest = now;
            span = parent == null
                    ? new Span(nextId(), nextId(), nextId(), now)
                    : new Span(parent.traceHigh(), parent.traceLow(), nextId(), now);
            if (!serviceName.equals(service)) {
                switchTo(serviceName);
            }
            fields.appendSpan(frame, span, parent, sinceParent && parent.end() < now ? parent.end() : now - INSTANT, ++number);
            full = frame.size() > FRAME_SIZE;
        }
        if (full) {
            flush();
        }
        return span;
    }

    /** Returns the time of the last span. */
    long latest() {
        synchronized (filling) {
            return latest;
        }
    }

    void skipNumber() {
        synchronized (filling) {
            number++;
        }
    }

    /** Returns once the operating system has every span so far. */
    synchronized void flush() {
        synchronized (filling) {
            if (service == null) {
                return;
            }
            endService();
            Proto empty = writing;
            writing = frame;
            frame = empty;
        }
        try {
            writing.writeFrame(out);
        } catch (IOException e) {
            fatal.accept(e);
        }
        writing.clear();
    }

    synchronized void close() {
        flush();
        try {
            out.close();
        } catch (IOException e) {
            fatal.accept(e);
        }
    }

    private long nextId() {
        long id = ids.nextLong();
        return id == 0 ? nextId() : id;
    }

    private void switchTo(String serviceName) {
        if (service == null) {
            frame.bigEndian(0);
        } else {
            endService();
        }
        service = serviceName;
        resourceSpans = frame.begin(1);
        scopeSpans = frame.append(resources.computeIfAbsent(serviceName, this::resource)).begin(2);
        frame.header(1, SCOPE.size()).append(SCOPE);
    }

    private void endService() {
        frame.end(scopeSpans);
        frame.end(resourceSpans);
        service = null;
    }

    private Proto resource(String serviceName) {
        Proto resource = new Proto(0);
        int begun = resource.begin(1);
        SpanFields.text(resource, 1, new SpanFields.Key("service.name"), serviceName);
        SpanFields.text(resource, 1, new SpanFields.Key("service.instance.id"), process);
        SpanFields.text(resource, 1, new SpanFields.Key("tuple.run"), run);
        resource.end(begun);
        return resource;
    }

    /** Returns the number of the last span in a whole frame, or 0 if there is none. */
    static long lastNumber(Path path) throws IOException {
        long size = Files.size(path);
        long end = 0;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(path.toFile()), 1 << 16))) {
            while (end + Integer.BYTES <= size) {
                int length = in.readInt();
                if (length <= 0 || end + Integer.BYTES + length > size) {
                    break;
                }
                in.skipNBytes(length);
                end += Integer.BYTES + length;
            }
        }
        if (end == 0) {
            return 0;
        }
        // The varint is read from its last byte back. The tag before it has no high bit.
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long last = 0;
            for (long at = end - 1; ; at--) {
                file.seek(at);
                int part = file.read();
                if (part < 0x80 && at < end - 1) {
                    return last;
                }
                last = last << 7 | part & 0x7f;
            }
        }
    }
}
