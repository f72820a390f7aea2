package io.github.stormproof.storm;

import java.util.List;
import java.util.Map;
import org.apache.storm.shade.net.minidev.json.JSONValue;

/** The spans of a process's own life. They form one trace, under its start, apart from the marks. */
final class ProcessSpans {
    private static final int CONTRACT = 2;
    // A list that was cut short loses "receipts" first, which the verifier notices.
    private static final List<String> LACKS = List.of("drops", "routing", "timers", "receipts");
    private static final long QUIET_NANOS = 500_000_000;
    /** Keeps the marks of days in a few traces, none of them endless. */
    private static final int MOST_IN_TRACE = 1000;

    private final Journal journal;
    private final String service;
    private Span start;
    private Span firstMark;
    private long marks;
    private boolean stopped;

    ProcessSpans(Journal journal, String topologyName) {
        this.journal = journal;
        service = topologyName;
    }

    void start(String worker, String topology) {
        start = add(new SpanFields().of("start", "start " + worker).number("tuple.contract", CONTRACT)
                .text("tuple.worker", worker).text("tuple.topology", topology).texts("tuple.lacks", LACKS));
    }

    void assign(String process, List<Integer> tasks, List<String> peers) {
        add(new SpanFields().of("assign", "assign").number("tuple.epoch", 1)
                .text("tuple.assignment", JSONValue.toJSONString(Map.of(process, tasks))).texts("tuple.peers", peers));
    }

    void reap(String process, long lastNumber) {
        add(new SpanFields().of("reap", "reap").text("tuple.process", process).number("tuple.last_seq", lastNumber));
        journal.flush();
    }

    /** Lets a live verifier tell a quiet process from one whose spans are late. The first mark shows that others would follow. */
    synchronized void markIfQuiet(long now) {
        if (stopped || marks > 0 && now - journal.latest() < QUIET_NANOS) {
            return;
        }
        boolean first = marks++ % MOST_IN_TRACE == 0;
        Span mark = journal.add(service, new SpanFields().of("mark", "mark"), first ? null : firstMark, false);
        if (first) {
            firstMark = mark;
        }
    }

    /** The cause may be null. */
    synchronized void stop(String reason, String cause, List<String> peers) {
        stopped = true;
        add(new SpanFields().of("stop", "stop " + reason).text("tuple.reason", reason).text("tuple.cause", cause)
                .texts("tuple.peers", peers));
    }

    private Span add(SpanFields fields) {
        return journal.add(service, fields, start, false);
    }
}
