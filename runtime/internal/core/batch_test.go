package core

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/tracing"
)

func boltOf(execute func(*Tuple, *Collector) error) func(*rig) map[string]Code {
	return func(*rig) map[string]Code { return map[string]Code{"bolt": {Execute: execute}} }
}

func relay(in *Tuple, out *Collector) error {
	defer out.Ack(in)
	return out.Emit([]*Tuple{in}, Output{Values: []any{1}}, nil)
}

// relayAndBlock leaves a transfer, an emit and an ack in its batch.
func relayAndBlock(in *Tuple, out *Collector) error {
	defer func() { <-in.Context().Done() }()
	return relay(in, out)
}

// emitting is a spout that emits so many messages, with a gap before each.
func emitting(count int, gap time.Duration) Code {
	return Code{Next: func(_ context.Context, out *SpoutCollector) error {
		for n := range count {
			time.Sleep(gap)
			if err := out.Emit(strconv.Itoa(n), Output{Values: []any{n}}, nil); err != nil {
				return err
			}
		}
		return ErrExhausted
	}}
}

func countOf(ops []string, op string) int {
	return len(slices.DeleteFunc(slices.Clone(ops), func(other string) bool { return other != op }))
}

func TestTheCoreOpensNothing(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		barred := []string{"os", "net", "io", "syscall", "engine", "link", "membership", "sockets", "rundir", "checkpoint", "statefile", "journal"}
		if slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return slices.Contains(barred, name) }) {
			t.Errorf("it imports %s", path)
		}
	}
}

func TestNoEffectLeavesBeforeItsSpanHasANumber(t *testing.T) {
	const tuples = 500
	inRig(t, layout.Settings{}, boltOf(relay), func(r *rig) {
		r.peer.watch = func(seen traffic) {
			ops := r.numbered()
			if seen.credited > countOf(ops, "transfer") || len(seen.copies) > countOf(ops, "emit") || len(seen.answers) > countOf(ops, "ack") {
				t.Errorf("%d credits, %d copies and %d answers left with %d spans", seen.credited, len(seen.copies), len(seen.answers), len(ops))
			}
		}
		r.feed(tuples)
		seen := r.peer.seen()
		if seen.credited != tuples || len(seen.copies) != tuples || len(seen.answers) != tuples || seen.calls > tuples/20 {
			t.Errorf("%d credits, %d copies and %d answers left in %d calls", seen.credited, len(seen.copies), len(seen.answers), seen.calls)
		}
		for i, c := range seen.copies {
			if c.Trees[0].Root != uint64(i) {
				t.Fatalf("copy %d is of root %d", i, c.Trees[0].Root)
			}
		}
	})
}

func TestABoltThatBlocksHoldsItsBatchOnlyForAMoment(t *testing.T) {
	inRig(t, layout.Settings{}, boltOf(relayAndBlock), func(r *rig) {
		r.feed(1)
		r.expect("at first", r.numbered())
		r.pass(oldestBatch)
		r.expect("later", r.numbered(), "transfer", "emit", "ack")
		if seen := r.peer.seen(); len(seen.copies) != 1 || len(seen.answers) != 1 || seen.credited != 1 {
			t.Errorf("the peer has %+v", seen)
		}
	})
}

func TestABatchIsCommittedUnderTheAssignmentThatItWasMadeIn(t *testing.T) {
	inRig(t, layout.Settings{}, boltOf(relayAndBlock), func(r *rig) {
		r.feed(1)
		former := r.peer
		r.assign()
		r.expect("spans", r.numbered(), "transfer", "emit", "ack", "assign")
		if len(former.seen().copies) != 1 || r.peer.seen().calls != 0 {
			t.Errorf("the former peer has %+v, and the new one %+v", former.seen(), r.peer.seen())
		}
	})
}

func TestAKillFallsBetweenABatchsSpansAndItsEffects(t *testing.T) {
	inRig(t, layout.Settings{}, boltOf(relayAndBlock), func(r *rig) {
		r.feed(1)
		r.Kill(func() {
			if r.expect("spans", r.numbered(), "transfer", "emit", "ack"); r.peer.seen().calls != 0 {
				t.Errorf("the peer has %+v", r.peer.seen())
			}
		})
	})
}

func TestAnErrorAndAFlushFollowTheTasksOwnSpans(t *testing.T) {
	inRig(t, layout.Settings{}, func(r *rig) map[string]Code {
		return boltOf(func(in *Tuple, out *Collector) error {
			out.task.FlushSpans()
			r.expect("after FlushSpans", r.written(), "transfer")
			out.Ack(in)
			out.task.Report(errors.New("it went wrong"))
			return nil
		})(r)
	}, func(r *rig) {
		r.feed(1)
		r.expect("spans", r.numbered(), "transfer", "ack", "error")
	})
}

func TestASpoutHearsOnlyWhatIsWritten(t *testing.T) {
	const messages = 300
	heard := 0
	inRig(t, layout.Settings{}, func(r *rig) map[string]Code {
		spout := emitting(messages, 0)
		spout.Ack = func(string) {
			if heard++; heard > countOf(r.written(), "settle") {
				t.Errorf("ack %d came before its settle was in the file", heard)
			}
		}
		return map[string]Code{"spout": spout}
	}, func(r *rig) {
		if activity := r.Activity(); activity != control.Busy {
			t.Errorf("with its roots pending the worker is %v", activity)
		}
		if r.ackAll(); heard != messages || r.Activity() != control.Exhausted {
			t.Errorf("the spout heard %d acks, and the worker is %v", heard, r.Activity())
		}
	})
}

func TestAcksThatHaveArrivedCountWhenATaskStops(t *testing.T) {
	var heard []string
	inRig(t, layout.Settings{}, func(*rig) map[string]Code {
		spout := emitting(1, 0)
		spout.Ack = func(id string) { heard = append(heard, id) }
		return map[string]Code{"spout": spout}
	}, func(r *rig) {
		r.Pause(true)
		r.ackAll()
		r.Stop(tracing.Left)
		r.expect("in the file", r.written(), "emit", "settle")
		r.Pause(false)
		r.Wait()
		r.expect("heard", heard, "0")
	})
}

func TestASenderStopsAtTheWindowWhoeverCommits(t *testing.T) {
	// Emits in a streak, emits that the timer commits, and emits that commit themselves.
	for _, gap := range []time.Duration{0, 10 * time.Microsecond, time.Millisecond} {
		inRig(t, layout.Settings{}, func(*rig) map[string]Code { return map[string]Code{"spout": emitting(3*credit.Size, gap)} }, func(r *rig) {
			for round := 1; round <= 2; round++ {
				r.pass(time.Minute)
				if sent := len(r.peer.seen().copies); sent != round*(credit.Size+1) {
					t.Errorf("with a gap of %v, %d copies were sent by round %d", gap, sent, round)
				}
				if round == 1 {
					r.peer.window.Release(credit.Size + 1)
				}
			}
		})
	}
}

func TestACopyInTheTreeOfABoltIsRefused(t *testing.T) {
	inRig(t, layout.Settings{}, boltOf(relay), func(r *rig) {
		c := r.rootsFor(1)
		if c[0].Trees[0].Spout = sinkTask; r.Copies(r.peer, c) == nil {
			t.Error("it was taken")
		}
	})
}

func TestAnEmitOnANamedStreamAllocatesLessThanOnce(t *testing.T) {
	inRig(t, layout.Settings{}, func(*rig) map[string]Code {
		return map[string]Code{"bolt": {Execute: func(in *Tuple, out *Collector) error {
			n := 1000
			if allocations := testing.AllocsPerRun(credit.Size-1, func() {
				n++
				_ = out.Emit([]*Tuple{in}, Output{Stream: "named", Values: []any{n}}, nil)
			}); allocations != 0 {
				t.Errorf("an emit makes %v allocations", allocations)
			}
			return nil
		}}}
	}, func(r *rig) {
		r.feed(1)
		synctest.Wait()
		if copies := r.peer.seen().copies; len(copies) != credit.Size || copies[0].Target != sinkTask {
			t.Errorf("%d copies were sent", len(copies))
		}
	})
}
