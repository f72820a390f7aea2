package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.storm.cluster.ClusterUtils;
import org.apache.storm.shade.org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** On a secure cluster, where a worker may write least. */
@Timeout(60)
class RosterTest {
    private static final long PATIENT = TimeUnit.MINUTES.toNanos(1);
    private static final String ERRORS = ClusterUtils.errorStormRoot(Cluster.RUN);
    private static final String PATH = Roster.path(Cluster.RUN);

    private final List<Roster> rosters = new ArrayList<>();
    private Cluster cluster;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        cluster = new Cluster(folder, true);
    }

    @AfterEach
    void stop() {
        rosters.forEach(roster -> roster.close(0));
        cluster.close();
    }

    private Roster roster(String process) {
        rosters.add(new Roster(cluster.conf, Cluster.RUN, process));
        return rosters.get(rosters.size() - 1);
    }

    private Roster enrolled(String process) throws InterruptedException {
        Roster roster = roster(process);
        roster.enrol();
        return roster;
    }

    private FutureTask<Roster.View> enrolling(String process) {
        FutureTask<Roster.View> enrolment = new FutureTask<>(roster(process)::enrol);
        Roster.daemon(enrolment).start();
        return enrolment;
    }

    private static void assertDoubt(String words, Roster.View view) {
        assertTrue(String.valueOf(view.doubt()).contains(words), view::toString);
    }

    @Test
    void workersThatNeverOverlapNameEachOther() throws Exception {
        assertEquals(new Roster.View(List.of(), false, null), enrolled("a").close(PATIENT));
        Roster second = enrolled("b");
        cluster.kill();
        assertEquals(new Roster.View(List.of("a"), true, null), second.close(PATIENT));
    }

    @Test
    void workersThatEnrolAtOnceAreAllNamed() throws Exception {
        List<String> names = IntStream.range(0, 8).mapToObj(i -> "w" + i).toList();
        for (FutureTask<Roster.View> enrolment : names.stream().map(this::enrolling).toList()) {
            assertEquals(null, enrolment.get().doubt());
        }
        assertEquals(names, roster("last").enrol().peers().stream().sorted().toList());
    }

    @Test
    void theListHasTheAccessRightsThatNimbusInsistsOn() throws Exception {
        enrolled("a");
        assertEquals(Set.<ACL>copyOf(cluster.nimbus.getACL().forPath(ERRORS)), Set.copyOf(cluster.nimbus.getACL().forPath(PATH)));
    }

    @Test
    void theListIsReadAtTheKillBeforeNimbusDeletesIt() throws Exception {
        Roster first = enrolled("a");
        enrolled("b");
        cluster.kill();
        while (!first.view().killed()) {
            Thread.sleep(10);
        }
        cluster.delete(ClusterUtils.stormPath(Cluster.RUN));
        cluster.delete(ERRORS);
        assertEquals(new Roster.View(List.of("b"), true, null), first.close(0));
        assertTrue(roster("late").enrol().killed());
        assertEquals(List.of(), cluster.nimbus.getChildren().forPath(ClusterUtils.ERRORS_SUBTREE));
    }

    @Test
    void aDeletedListDoesNotBeginAnew() throws Exception {
        enrolled("a");
        cluster.delete(PATH);
        assertDoubt("may have been deleted", roster("b").enrol());
        cluster.delete(ERRORS);
        cluster.nimbus.create().withACL(ClusterUtils.mkTopoReadWriteAcls(cluster.conf)).forPath(ERRORS);
        assertDoubt("may have been deleted", roster("c").enrol());
    }

    @Test
    void aWorkerThatIsRefusedGoesOnInDoubt() throws Exception {
        cluster.nimbus.setACL().withACL(ClusterUtils.mkTopoReadOnlyAcls(cluster.conf)).forPath(ERRORS);
        Roster refused = roster("a");
        assertFalse(refused.enrol().killed());
        cluster.kill();
        assertDoubt("refused", refused.close(PATIENT));
    }

    @Test
    void aFullListLeavesEveryoneInDoubt() throws Exception {
        Roster first = enrolled("a");
        cluster.nimbus.setData().forPath(PATH, ("a" + "\n0123456789abcdef".repeat(Roster.CAPACITY - 1)).getBytes(StandardCharsets.UTF_8));
        assertDoubt("more workers", roster("unnamed").enrol());
        assertDoubt("more workers", first.close(PATIENT));
    }

    @Test
    void withoutZooKeeperAStopDoesNotWaitAndAStartDoes() throws Exception {
        Roster first = enrolled("a");
        cluster.stop();
        Roster.View last = first.close(TimeUnit.MILLISECONDS.toNanos(100));
        assertFalse(last.killed());
        assertDoubt("in time", last);
        FutureTask<Roster.View> enrolment = enrolling("b");
        assertThrows(TimeoutException.class, () -> enrolment.get(200, TimeUnit.MILLISECONDS));
        cluster.start();
        assertEquals(new Roster.View(List.of("a"), false, null), enrolment.get());
    }
}
