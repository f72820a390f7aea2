package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class ProcessSpansTest {
    private static final long HALF_A_SECOND = 500_000_000;

    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final Journal journal = new Journal(file, "run", "process", Assertions::fail);
    private final ProcessSpans spans = new ProcessSpans(journal, "topology");

    private List<Decoded> written() {
        journal.flush();
        return Decoded.all(file.toByteArray());
    }

    @Test
    void onlyAQuietProcessThatHasNotStoppedRecordsASecondMark() {
        spans.start("w1", "{}");
        spans.markIfQuiet(journal.latest());
        spans.markIfQuiet(journal.latest() + HALF_A_SECOND - 1);
        spans.markIfQuiet(journal.latest() + HALF_A_SECOND);
        spans.stop("left", null, List.of());
        spans.markIfQuiet(journal.latest() + HALF_A_SECOND);
        assertEquals(List.of("start", "mark", "mark", "stop"), written().stream().map(span -> span.get("op")).toList());
        assertEquals(Set.of("tuple.op", "tuple.seq"),
                written().get(1).span().getAttributesList().stream().map(attribute -> attribute.getKey()).collect(Collectors.toSet()));
    }

    @Test
    void marksFillFewTracesOfTheirOwn() {
        spans.start("w1", "{}");
        for (int i = 0; i < 2002; i++) {
            spans.markIfQuiet(journal.latest() + HALF_A_SECOND);
        }
        var sizes = written().stream().collect(Collectors.groupingBy(span -> span.span().getTraceId(), Collectors.counting()));
        assertEquals(List.of(1L, 2L, 1000L, 1000L), sizes.values().stream().sorted().toList());
    }
}
