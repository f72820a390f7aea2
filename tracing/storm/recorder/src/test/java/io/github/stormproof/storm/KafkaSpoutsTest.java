package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.KafkaSpoutConfig.ProcessingGuarantee;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff.TimeInterval;
import org.apache.storm.spout.SpoutOutputCollector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Storm's own KafkaSpout, on Kafka's mock consumer. Runs against a broker are in test/storm. */
class KafkaSpoutsTest {
    @TempDir
    private Path folder;
    private KafkaRig rig;
    private final KafkaSpoutConfig.Builder<String, String> config = KafkaRig.config();

    @BeforeEach
    void start() throws Exception {
        rig = new KafkaRig(folder);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aRetryIsTheSameMessageAndNeitherAResumeNorAFetch() {
        rig.append(0, 1, 4).open(config.build()).next(3).ack(0).fail(1).ack(2).next(1).ack(3).next(1);
        assertEquals("resume 0 stored, fetch 0+2, fetch 4+1, emit 0, emit 1, emit 4, commit 1, emit 1, commit 5", rig.story());
        assertEquals(List.of("orders/0@0", "orders/0@1", "orders/0@4", "orders/0@1"), rig.written("message_id"));
    }

    @Test
    void aCommitIsWrittenBeforeItIsSent() {
        rig.append(0).open(config.build()).next(1).ack(0).next(1);
        assertEquals(List.of("resume 0 stored, fetch 0+1, emit 0, commit 1"), rig.writtenAtCommits);
    }

    @Test
    void aCommitThatCannotBeRecordedIsNotSent() {
        rig.append(0).open(config.build()).next(1).ack(0).task.close();
        rig.spout.close();
        assertEquals(List.of(), rig.writtenAtCommits);
    }

    @Test
    void aNullTupleIsDone() {
        rig.skipped = 0;
        rig.append(0, 1).open(config.build()).next(2);
        assertEquals("resume 0 stored, fetch 0+2, done 0+1, emit 1, commit 1", rig.story());
    }

    @Test
    void aRecordWhoseRetriesRanOutIsGivenUp() {
        TimeInterval none = TimeInterval.seconds(0);
        rig.append(0).open(config.setRetry(new KafkaSpoutRetryExponentialBackoff(none, none, 0, none)).build()).next(1).fail(0).next(1);
        assertEquals("resume 0 stored, fetch 0+1, emit 0, give_up, commit 1", rig.story());
    }

    @Test
    void aRecordThatIsCompactedBeforeItsRetryIsGoneAndNotDone() {
        rig.append(0, 1).open(config.build()).next(2).fail(0).ack(1).log.remove(0L);
        assertEquals("resume 0 stored, fetch 0+2, emit 0, emit 1, gone 0+1, commit 2", rig.next(2).story());
    }

    @Test
    void recordsThatWereDeletedUnreadAreNoGap() {
        rig.append(0).open(config.build()).next(1).ack(0).next(1);
        rig.kafka.updateBeginningOffsets(Map.of(KafkaRig.PARTITION, 7L));
        assertEquals("resume 0 stored, fetch 0+1, emit 0, commit 1, resume 7 chosen, fetch 7+1, emit 7", rig.append(7).next(1).story());
    }

    @ParameterizedTest
    @CsvSource({
        "UNCOMMITTED_EARLIEST, , resume 0 stored", "UNCOMMITTED_EARLIEST, 1, resume 1 stored",
        "EARLIEST, , resume 0 stored", "EARLIEST, 1, resume 0 chosen",
        "UNCOMMITTED_LATEST, , resume 2 chosen", "UNCOMMITTED_LATEST, 1, resume 1 stored",
        "LATEST, , resume 2 chosen", "LATEST, 2, resume 2 chosen",
    })
    void aResumeIsStoredOnlyIfTheNextWouldBeThereToo(FirstPollOffsetStrategy strategy, Long committed, String story) {
        rig.committed = committed == null ? null : new OffsetAndMetadata(committed, "of another topology");
        assertEquals(story, rig.append(0, 1).open(config.setFirstPollOffsetStrategy(strategy).build()).story());
    }

    @ParameterizedTest
    @CsvSource({"UNCOMMITTED_LATEST, ', resume 2 stored'", "LATEST, ''"})
    void aReaderThatBeganAtTheEndShowsWhereTheNextWillBegin(FirstPollOffsetStrategy strategy, String end) {
        rig.append(0).open(config.setFirstPollOffsetStrategy(strategy).build()).append(1, 2).next(1).ack(0).spout.close();
        assertEquals("resume 1 chosen, fetch 1+2, emit 1, commit 2" + end, rig.story());
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', value = {
        "AT_MOST_ONCE; true; resume 0 stored, fetch 0+1, commit 1, emit 0",
        "AT_MOST_ONCE; false; resume 0 stored, fetch 0+1, commit 1, done 0+1, emit",
        "NO_GUARANTEE; true; resume 0 stored, commit 0, fetch 0+1, emit 0",
        "NO_GUARANTEE; false; fetch 0+1, done 0+1, emit",
    })
    void weakerGuarantees(ProcessingGuarantee guarantee, boolean tracked, String story) {
        rig.append(0).open(config.setProcessingGuarantee(guarantee).setTupleTrackingEnforced(tracked).build()).next(1);
        assertEquals(story, rig.story());
        assertFalse(KafkaSpouts.isDurable(rig.spout));
    }

    @Test
    void aCommitBeyondMarkersSaysThatTheLogHadNoMore() {
        rig.append(0).open(config.setProcessingGuarantee(ProcessingGuarantee.AT_MOST_ONCE).build()).next(1).kafka.seek(KafkaRig.PARTITION, 3);
        assertTrue(rig.next(1).story().endsWith("fetch 3+0, commit 3"), rig.story());
    }

    @Test
    void besideAutomaticCommitsNoPositionIsRecorded() {
        KafkaSpoutConfig<String, String> built = config.build();
        built.getKafkaProps().put("enable.auto.commit", "true");
        assertEquals("fetch 0+1, emit 0", rig.append(0).open(built).next(1).ack(0).next(1).story());
        assertFalse(KafkaSpouts.isDurable(rig.spout));
    }

    @Test
    void aSpoutThatInterceptsItsEmitsHasOnlyOffsets() {
        rig.interception = SpoutOutputCollector::new;
        assertEquals("emit 0", rig.append(0).open(config.build()).next(1).ack(0).next(1).story());
    }

    @Test
    void anInterruptedPollIsNoWorkInFlight() {
        rig.open(config.build()).kafka.schedulePollTask(() -> {
            throw new IllegalStateException(new InterruptedException());
        });
        assertThrows(IllegalStateException.class, () -> rig.task.run(rig.spout::nextTuple));
        assertEquals(null, rig.task.close());
    }

    @Test
    void spansNameTheGroupAndNoOtherSetting() throws IOException {
        rig.append(0).open(config.setProp("sasl.jaas.config", "password=hunter2").build()).next(1).ack(0).next(1);
        Map<String, Object> commit = rig.spans().get(rig.spans().size() - 1).attributes();
        Map.of("tuple.partition", "orders/0", "messaging.system", "kafka", "messaging.consumer.group.name", "billing",
                "messaging.destination.name", "orders", "messaging.destination.partition.id", "0", "messaging.kafka.offset", 1L)
                .forEach((key, value) -> assertEquals(value, commit.get(key), key));
        assertFalse(Files.readString(rig.journal(), StandardCharsets.ISO_8859_1).contains("hunter2"));
        assertTrue(KafkaSpouts.isDurable(rig.spout));
    }
}
