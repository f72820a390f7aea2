package assertions_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// broadcast is a scene that is watched while it is played.
type broadcast struct {
	*scene
	t     *testing.T
	watch *assertions.Watch
	sent  map[*span]bool
}

func newBroadcast(t *testing.T, opts options, edits ...string) *broadcast {
	t.Helper()
	watch, err := assertions.NewWatch(opts)
	if err != nil {
		t.Fatal(err)
	}
	b := &broadcast{newScene(edits...), t, watch, map[*span]bool{}}
	b.W1.Start.Set("contract", 2)
	b.W2.Start.Set("contract", 2)
	b.wait(time.Second)
	return b
}

// wait has the processes record a mark after some time: both, unless some are named.
func (b *broadcast) wait(d time.Duration, processes ...*spantest.Process) {
	if b.Now += d; processes == nil {
		processes = []*spantest.Process{b.W1, b.W2}
	}
	for _, p := range processes {
		p.Record("mark", nil)
	}
}

func (b *broadcast) send() {
	b.t.Helper()
	for _, s := range b.Spans {
		if b.sent[s] {
			continue
		}
		if _, err := b.watch.Add(spantest.JSON([]*span{s})); err != nil {
			b.t.Fatal(err)
		}
		b.sent[s] = true
	}
}

func (b *broadcast) verdict() (verdict assertions.Verdict) {
	b.send()
	b.watch.SoFar(func(r *assertions.Result) { verdict = r.Verdict })
	return verdict
}

func (b *broadcast) expect(when, want string) {
	b.t.Helper()
	b.send()
	b.watch.SoFar(func(r *assertions.Result) {
		if got := fullGist(r); got != want || r.Runs[0].SoFar == nil {
			b.t.Fatalf("%s: got %q, want %q\n%s", when, got, want, asText(b.t, r))
		}
	})
}

func TestAViolationIsProvedOnceTheCutHasPassedIt(t *testing.T) {
	for name, c := range map[string]struct {
		play          func(*scene)
		before, after string
	}{
		"a copy that a later one overtook": {func(s *scene) {
			s.Root("lost", far)
			goodTree(s, "later", far)
		}, "pass: done 2 open 1", "fail !no-loss: done 2 open 1"},
		"an ack that the acker did not wait for": {func(s *scene) {
			root := s.Root("early", far)
			s.W2.Transfer(root, far)
			s.W1.Settle(root, "acked", s.Spans[0])
		}, "pass: done 1 open 1", "fail !sound-ack: done 1 open 1"},
		"a message that was given up": {func(s *scene) {
			root := s.Root("poison", far)
			s.W2.Fail(s.W2.Transfer(root, far))
			s.W1.Settle(root, "failed")
			s.W1.GiveUp(root)
		}, "pass ~given-up: done 1 open 1", "fail !nothing-lost ~given-up: done 1 lost 1"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBroadcast(t, options{})
			c.play(b.scene)
			b.expect("at once", c.before)
			b.wait(5*time.Second, b.W1)
			b.expect("while one worker is silent", c.before)
			b.wait(0, b.W2)
			b.expect("once both have gone on", c.after)
			if result, err := b.watch.Finish(); err != nil || fullGist(result) != c.after {
				t.Errorf("when cut short: %v\n%s", err, asText(t, result))
			}
			if result := verify(t, b.Spans, options{}); fullGist(result) != c.after {
				t.Errorf("from a file:\n%s", asText(t, result))
			}
		})
	}
}

func TestWorkOnItsWayIsNobodysFault(t *testing.T) {
	b := newBroadcast(t, options{Strict: true})
	queued, held := b.Root("queued", far), b.Root("held", near)
	transfer := b.W1.Transfer(held, near)
	b.wait(900 * time.Millisecond)
	b.expect("meanwhile", "pass: done 1 open 2")
	if result := verify(t, b.Spans, options{}); result.Verdict != assertions.Inconclusive || strings.Contains(asText(t, result), "crash") ||
		!strings.Contains(asText(t, result), "INCONCLUSIVE: the run has not ended. So far no rule is broken up to") {
		t.Errorf("from a file:\n%s", asText(t, result))
	}
	b.W1.Settle(held, "acked", b.W1.Ack(transfer))
	b.W1.Settle(queued, "acked", deliver(b.scene, queued, far))
	b.End()
	b.send()
	if result, err := b.watch.Finish(); err != nil || fullGist(result) != "pass: done 3" {
		t.Errorf("at the end: %v\n%s", err, asText(t, result))
	}
}

func TestAClockThatIsAheadWidensTheMargin(t *testing.T) {
	b := newBroadcast(t, options{})
	root := b.Root("1", far)
	transfer := b.W2.Transfer(root, far)
	b.wait(0, b.W2)
	ack := b.W2.Ack(transfer)
	b.W1.Settle(root, "acked", ack)
	b.wait(time.Second, b.W1)
	for _, s := range where(b.Spans, func(s *span) bool { return s.Process == b.W2.ID }) {
		s.End += 5 * time.Second
	}
	b.sent[ack] = true
	b.send()
	b.watch.SoFar(func(r *assertions.Result) {
		if r.Verdict == assertions.Fail {
			t.Errorf("an ack that is only late was missed:\n%s", asText(t, r))
		}
	})
}

func TestASoundRunKeepsNoMoreSpansForBeingLonger(t *testing.T) {
	b := newBroadcast(t, assertions.InWindows(options{Strict: true, Allow: []string{"unanchored"}}, 100, 10, roomy, 30*time.Second))
	b.W1.Resume(0)
	kept := map[int]int{}
	for n := range 900 {
		tree := goodTree(b.scene, fmt.Sprint(n), near+n%2)
		tree.root.At(n)
		deliver(b.scene, b.W1.Emit(near, sink), sink)
		if n%5 == 0 {
			ignored := b.Root(fmt.Sprint("again-", n), far)
			b.W2.Transfer(ignored, far)
			b.wait(time.Second)
			b.W1.Settle(ignored, "timed_out")
			goodTree(b.scene, fmt.Sprint("again-", n), far)
		}
		b.W1.Commit(n + 1)
		b.wait(time.Second)
		if n%100 == 99 {
			b.expect("on the way", fmt.Sprint("pass ~unanchored: done ", n+2+(n+1)/5))
			_, onW1 := b.watch.Held(b.W1.ID)
			_, onW2 := b.watch.Held(b.W2.ID)
			kept[n] = len(onW1) + len(onW2)
		}
	}
	if kept[899] > kept[299]+50 || kept[899] > 300 {
		t.Errorf("it kept %v", kept)
	}
}

func TestFilesAreReadAgainIfWindowsLeaveDoubt(t *testing.T) {
	s := newScene()
	first := goodTree(s, "first", far)
	for n := range 20 {
		goodTree(s, fmt.Sprint(n), far)
	}
	s.W2.Ack(first.transfer)
	spans, opts := s.End(), assertions.InWindows(protocolOnly(options{}), 4, 0, roomy, time.Hour)
	// Lines that are long make a batch each.
	var lines []byte
	for _, one := range spans {
		lines = append(append(lines, bytes.Repeat([]byte(" "), 1<<17)...), spantest.JSON([]*span{one})...)
	}
	opts.Stdin = bytes.NewReader(lines)
	piped, err := assertions.Verify([]string{"-"}, opts)
	if err != nil || piped.Verdict != assertions.Inconclusive || !piped.Runs[0].Blurred {
		t.Fatalf("from a pipe: %v\n%s", err, asText(t, piped))
	}
	if err := piped.WriteTrees(io.Discard, assertions.TreeQuery{Message: "3"}); err == nil || !strings.Contains(err.Error(), "Options.Whole") {
		t.Errorf("the trees of a pipe: %v", err)
	}
	path := filepath.Join(t.TempDir(), "spans.jsonl")
	if err := os.WriteFile(path, lines, 0o600); err != nil {
		t.Fatal(err)
	}
	if result, err := assertions.Verify([]string{path}, opts); err != nil || gist(result) != "fail !answer-once" {
		t.Errorf("from a file: %v\n%s", err, asText(t, result))
	}
}

func TestAnOpInCapitalsIsTheRecordersFault(t *testing.T) {
	s := newScene()
	goodTree(s, "1", near).transfer.Set("op", "TRANSFER")
	if result := verify(t, s.End(), options{}); !strings.HasPrefix(gist(result), "fail !well-formed") || strings.Count(gist(result), "!") != 1 {
		t.Error(asText(t, result))
	}
}

func TestACopyInALongQueueIsNotLost(t *testing.T) {
	for name, mishap := range map[string]func(*broadcast, *span){
		"on an engine that records no drops": func(b *broadcast, _ *span) { b.W2.Start.Set("lacks", []string{"drops"}) },
		"after its link broke":               func(b *broadcast, emit *span) { b.W1.Drop(emit, sink, "link") },
	} {
		for _, arrives := range []bool{true, false} {
			t.Run(fmt.Sprint(name, "/", arrives), func(t *testing.T) {
				b := newBroadcast(t, options{})
				first, queued := b.W1.Emit(near, sink), b.W1.Emit(near, sink)
				mishap(b, queued)
				b.wait(40 * time.Second)
				deliver(b.scene, first, sink)
				b.wait(5 * time.Second)
				if b.verdict() != assertions.Pass {
					t.Error("it was lost while it waited")
				}
				want := assertions.Fail
				if arrives {
					deliver(b.scene, queued, sink)
					want = assertions.Pass
				}
				deliver(b.scene, b.W1.Emit(near, sink), sink)
				b.wait(5 * time.Second)
				if got := b.verdict(); got != want {
					t.Errorf("after a later copy: got %s, want %s", got, want)
				}
			})
		}
	}
}

func TestSilenceIsNotForgottenWhenABoltBeginsToAnswer(t *testing.T) {
	b := newBroadcast(t, assertions.InWindows(options{}, 100, 0, roomy, 30*time.Second))
	var last *span
	for range 3 {
		last = b.W1.Transfer(b.W1.Emit(spout, near), near)
		b.wait(time.Minute)
		b.verdict()
	}
	b.W1.Ack(last)
	b.End()
	b.send()
	if result, err := b.watch.Finish(); err != nil || result.Verdict != assertions.Inconclusive {
		t.Errorf("%v\n%s", err, asText(t, result))
	}
}

func TestALossThatIsMadeGoodAfterThePatienceIsNoFail(t *testing.T) {
	for name, lose := range map[string]func(*scene) (makeGood func()){
		"a message that was given up": func(s *scene) func() {
			root := s.Root("poison", near).Digest(1)
			s.W1.Fail(s.W1.Transfer(root, near))
			s.W1.Settle(root, "failed")
			s.W1.GiveUp(root)
			return func() {
				again := s.Root("poison", near).Digest(1)
				s.W1.Settle(again, "acked", deliver(s, again, near))
			}
		},
		"a copy that was dropped": func(s *scene) func() {
			emit, next := s.W1.Emit(spout, far), s.W1.Emit(spout, far)
			s.W1.Drop(emit, far, "link")
			s.W1.Drop(next, far, "link")
			return func() { deliver(s, emit, far); deliver(s, next, far) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBroadcast(t, assertions.InWindows(options{}, 100, 0, roomy, 30*time.Second), uniqueIDs...)
			makeGood := lose(b.scene)
			for range 3 {
				goodTree(b.scene, fmt.Sprint(b.Now), near)
				b.wait(time.Minute)
				b.verdict()
			}
			makeGood()
			if whole := verify(t, b.End(), options{}); whole.Verdict != assertions.Pass {
				t.Fatal(asText(t, whole))
			}
			b.send()
			if result, err := b.watch.Finish(); err != nil || result.Verdict != assertions.Inconclusive || !result.Runs[0].Blurred {
				t.Errorf("%v: %s", err, fullGist(result))
			}
		})
	}
}
