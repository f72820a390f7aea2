package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

// wantEveryJournalMissed checks that so many journals pass together, and that no fewer do.
func (s *sandbox) wantEveryJournalMissed(pattern string, count int) {
	s.Helper()
	journals, err := filepath.Glob(s.path(pattern))
	if s.must(err); len(journals) != count {
		s.Fatalf("the journals are %q, want %d", journals, count)
	}
	for whole, chosen := 1<<count-1, 1; chosen <= whole; chosen++ {
		var subset []string
		for i, journal := range journals {
			if chosen>>i&1 == 1 {
				subset = append(subset, journal)
			}
		}
		want := assertions.Inconclusive
		if chosen == whole {
			want = assertions.Pass
		}
		result, err := assertions.Verify(subset, assertions.Options{Allow: []string{"nothing-open"}})
		if s.must(err); result.Verdict != want {
			s.Errorf("%q: the verdict is %s, want %s", subset, result.Verdict, want)
		}
	}
}

const journals = out + "/traces/*.otlp"

func TestAnyJournalThatIsLeftOutIsMissed(t *testing.T) {
	t.Parallel()
	t.Run("one worker and its launcher", func(t *testing.T) {
		s := newSandbox(t)
		s.worker("up", subscription, "--workers=1", "--out", out).exits(0)
		s.wantEveryJournalMissed(journals, 2)
	})
	t.Run("a kill and a restart", func(t *testing.T) {
		s := newSandbox(t)
		up := s.worker("up", s.endless(), "--workers=3", "--out", out, "--fault=kill:w3@0s", "--fault=restart:w2@100ms", "--no-verify")
		s.await("the second w2", func() bool { return len(s.events("w2", "started")) == 2 })
		s.awaitTuples("w2")
		up.drain(0)
		s.wantEveryJournalMissed(journals, 5)
	})
	t.Run("a worker that resumes alone", func(t *testing.T) {
		s := newSandbox(t)
		b := s.byHand(s.crashAfterCheckpoint(), "b", "--run=resumed")
		s.awaitTuples("b")
		b.drain(0)
		s.wantEveryJournalMissed(journals, 2)
	})
	t.Run("folders of their own, and one that left before any assignment", func(t *testing.T) {
		s := newSandbox(t)
		file := s.endless()
		a := s.byHand(file, "a", "--min-workers=3")
		join := func(name string) *process {
			p := s.worker("run", file, "--name", name, "--out", out+"-"+name, "--join", a.address())
			p.address()
			return p
		}
		early := join("early")
		s.await("a to meet it", func() bool { return len(s.events("a", "members changed")) > 1 })
		early.signal(syscall.SIGTERM)
		early.exits(0)
		b, c := join("b"), join("c")
		// For a moment the leaver may still count, and tuples then flow before both are met.
		s.await("a to meet both", func() bool {
			changes := s.events("a", "members changed")
			members := " " + strings.Join(changes[len(changes)-1].Members, " ")
			return strings.Contains(members, " b-") && strings.Contains(members, " c-")
		})
		s.awaitTuples("a")
		for _, p := range []*process{b, c} {
			p.signal(syscall.SIGTERM)
			p.exits(0)
		}
		a.drain(0)
		s.wantEveryJournalMissed(out+"*/traces/*.otlp", 4)
	})
}

func TestWorkerThatDiesAsItStartsLeavesNoJournal(t *testing.T) {
	s := newSandbox(t)
	a := s.byHand(s.endless(), "a")
	s.awaitTuples("a")
	// What a kill leaves between the making of the file and the writing of the start.
	draft := s.write(out+"/traces/b-0123abcd.otlp.new", "\x00\x00\x01")
	s.write(out+"/traces/b-0123abcd.lock", "")
	a.drain(0)
	if _, err := os.Stat(s.path(draft)); err == nil {
		t.Error("the draft is still there")
	}
	s.wantStates(s.proved(), "a whole drained")
}

func TestRunThatHasEndedIsNotTakenUpAgain(t *testing.T) {
	s := newSandbox(t)
	s.byHand(subscription, "a", "--run=once").exits(0)
	s.byHand(subscription, "b", "--run=once").refuses(`"once", which has ended`)
	founder := s.worker("run", subscription, "--run=once", "--min-workers=2", "--out=elsewhere")
	s.byHand(subscription, "b", "--join", founder.address()).refuses(`"once", which has ended`)
	s.wantStates(s.proved(), "a whole finished")
}
