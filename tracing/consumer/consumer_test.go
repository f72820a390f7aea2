package consumer_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/tracing/consumer"
)

func TestMain(m *testing.M) {
	role, dir, isChild := strings.Cut(os.Getenv("CONSUMER_TEST_CHILD"), " ")
	if !isChild {
		m.Run()
		return
	}
	_, p := open(dir, "billing", "first")
	p.Resume(0)
	if role == "idle" {
		p.Fetch(0, 1, 2)
		p.Done(0)
		fmt.Println("fetched")
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 15, Max: 1 << 15}))
	for offset := range int64(1000) {
		p.Fetch(offset)
		p.Done(offset)
		check(p.Commit(offset + 1))
		fmt.Println("sent", offset+1)
	}
}

func child(t *testing.T, role, dir string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), "CONSUMER_TEST_CHILD="+role+" "+dir)
	return command
}

func open(dir, group, topicID string) (*consumer.Instance, *consumer.Partition) {
	instance, err := consumer.Open(dir, "kafka", group)
	check(err)
	p, err := instance.Partition("orders", topicID, 0)
	check(err)
	return instance, p
}

func verify(t *testing.T, paths ...string) *assertions.Result {
	t.Helper()
	result, err := assertions.Verify(paths, assertions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func want(t *testing.T, result *assertions.Result, beginning string) {
	t.Helper()
	if got := fmt.Sprint(result.Verdict, " ", result.Account.Text); !strings.HasPrefix(got, beginning) {
		t.Errorf("got %q, want %q", got, beginning)
	}
}

// finishOne is the whole life of a sound instance.
func finishOne(dir, group, topicID string, offset int64) {
	instance, p := open(dir, group, topicID)
	p.Resume(offset)
	p.Fetch(offset)
	p.Done(offset)
	check(p.Commit(offset + 1))
	check(instance.Close())
}

func TestAKilledInstanceIsReapedAndALiveOneIsNot(t *testing.T) {
	dir := t.TempDir()
	command := child(t, "idle", dir)
	_, err := command.StdinPipe()
	check(err)
	out, err := command.StdoutPipe()
	check(errors.Join(err, command.Start()))
	bufio.NewScanner(out).Scan()
	for verify(t, dir).Account.Done == 0 { // it is written with no commit to force it
		time.Sleep(10 * time.Millisecond)
	}
	finishOne(dir, "billing", "first", 0)
	want(t, verify(t, dir), "inconclusive")

	check(command.Process.Kill())
	_ = command.Wait()
	finishOne(dir, "billing", "first", 1)
	want(t, verify(t, dir), "pass 2 messages done, 1 owed")
	if locks, _ := filepath.Glob(filepath.Join(dir, "*", "*.lock")); len(locks) > 0 {
		t.Error("locks are left:", locks)
	}
}

func TestNoCommitLeavesOnceTheDiskIsFull(t *testing.T) {
	dir := t.TempDir()
	out, err := child(t, "full", dir).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot record spans") {
		t.Fatalf("%v: %s", err, out)
	}
	if sent, recorded := strings.Count(string(out), "sent "), verify(t, dir).Runs[0].Partitions[0].Commits; sent == 0 || sent > recorded {
		t.Errorf("%d commits were sent, and %d recorded", sent, recorded)
	}
}

func TestEachJournalIsMissedIfItIsLeftOut(t *testing.T) {
	dir := t.TempDir()
	first, _ := open(dir, "billing", "")
	finishOne(dir, "billing", "", 0)
	check(first.Close())
	journals, _ := filepath.Glob(filepath.Join(dir, "billing", "*.otlp"))
	want(t, verify(t, journals...), "pass")
	for _, journal := range journals {
		if verify(t, journal).Account.Complete {
			t.Error(journal, "is complete on its own")
		}
	}
}

func TestGroupsShareAFolderThatIsItsOwnersAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "traces")
	groups := []string{"billing", "Billing", "a/b", "a_b", "..", strings.Repeat("long", 100)}
	for _, group := range groups {
		finishOne(dir, group, "first", 0)
	}
	if result := verify(t, dir); result.Verdict != assertions.Pass || len(result.Runs) != len(groups) {
		t.Errorf("%s of %d runs", result.Verdict, len(result.Runs))
	}
	check(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Error(path, info.Mode())
		}
		return err
	}))
}

func TestANewTopicOfAnOldNameIsJudgedApart(t *testing.T) {
	dir := t.TempDir()
	finishOne(dir, "billing", "first", 0)
	instance, p := open(dir, "billing", "second")
	p.Resume(0)
	p.Fetch(0)
	p.Jump(1)
	check(instance.Close())
	finishOne(dir, "billing", "", 1)

	result := verify(t, dir)
	want(t, result, "fail 2 messages done, 1 lost")
	if partitions := result.Runs[0].Partitions; len(partitions) != 2 || partitions[1].Name != "orders#2/0" {
		t.Errorf("%+v", partitions)
	}
}

func TestDoneIsConcurrentSafeAndCoalesced(t *testing.T) {
	dir := t.TempDir()
	instance, p := open(dir, "billing", "")
	offsets := make([]int64, 100_000)
	for i := range offsets {
		offsets[i] = int64(i)
	}
	p.Resume(0)
	p.Fetch(offsets...)
	var handlers sync.WaitGroup
	for part := range slices.Chunk(offsets, 1000) {
		rand.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
		handlers.Go(func() {
			for _, offset := range part {
				p.Done(offset)
			}
		})
	}
	handlers.Wait()
	check(errors.Join(p.Commit(100_000), instance.Close(), instance.Close()))
	result := verify(t, dir)
	if want(t, result, "pass 100,000 messages done"); result.Runs[0].Spans > len(offsets)/2 {
		t.Error(result.Runs[0].Spans, "spans")
	}
	if err := p.Commit(100_001); !errors.Is(err, consumer.ErrClosed) {
		t.Error("a commit after Close:", err)
	}
}

func TestOpenRefuses(t *testing.T) {
	for _, c := range [][2]string{{"", "billing"}, {t.TempDir(), ""}, {os.Args[0], "billing"}} {
		if _, err := consumer.Open(c[0], "kafka", c[1]); err == nil {
			t.Errorf("the folder %q and the group %q were taken", c[0], c[1])
		}
	}
}
