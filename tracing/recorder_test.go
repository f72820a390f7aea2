package tracing

import (
	"bytes"
	"errors"
	"io/fs"
	"sync"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
)

func TestOpenWritesStartAndOverwritesNothing(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		_, path := mustOpen(t, open)
		if _, err := open(path, subscription, nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a second open returned %v", err)
		}
		if spans := readSpans(t, path); len(spans) != 1 || spans[0].attrs["tuple.op"] != "start" {
			t.Errorf("the file holds %v", spans)
		}
	})
}

func TestStopIsTheLastSpanConcurrentSafe(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, open)
		var busy, all sync.WaitGroup
		for range 4 {
			busy.Add(1)
			all.Go(func() {
				for n := range 600 {
					if recordTree(r, n); n == 300 {
						r.Flush()
						busy.Done()
					}
				}
			})
		}
		busy.Wait()
		mustStop(t, r)
		all.Wait()
		recordEveryOp(r)
		r.Flush()
		spans := readSpans(t, path)
		if last := spans[len(spans)-1]; last.attrs["tuple.op"] != "stop" || len(spans) < 4*300*spansPerTree {
			t.Errorf("the last of %d spans is %s", len(spans), last.Name())
		}
	})
}

func TestFlushCoversTheCallersSpansConcurrentSafe(t *testing.T) {
	r, path := mustOpen(t, OpenJournal)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for n := range 100 {
				recordTree(r, n)
				recorded := r.journal.added.Load()
				r.Flush()
				if last, err := journal.LastSeq(path); last < recorded {
					t.Errorf("after Flush the file ends at span %d of %d (%v)", last, recorded, err)
				}
			}
		})
	}
	all.Wait()
	if got, want := len(readSpans(t, path)), 1+400*spansPerTree; got != want {
		t.Errorf("got %d spans, want %d", got, want)
	}
}

func TestSpansAreWrittenWithoutFlush(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, open)
		for n := 1; n <= 2; n++ {
			recordTree(r, n)
			for deadline := time.Now().Add(time.Minute); len(readSpans(t, path)) < 1+n*spansPerTree; {
				if time.Now().After(deadline) {
					t.Fatal("the spans stayed in memory")
				}
				time.Sleep(5 * time.Millisecond)
			}
		}
	})
}

func TestFramesStaySmallAndHugeSpansWhole(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, open)
		values := bytes.Repeat([]byte("1"), 5<<20)
		for n := range 100 {
			recordTree(r, n)
			r.Emit(Emit{Task: 6, Values: values[:50<<10]})
		}
		r.Emit(Emit{Task: 6, Values: values})
		mustStop(t, r)
		for _, frame := range wholeFrames(t, path) {
			if spans := len(decodeFrame(t, frame)); len(frame) > 1<<20 && spans > 1 {
				t.Errorf("a frame of %d spans has %d bytes", spans, len(frame))
			}
		}
		spans := readSpans(t, path)
		if spans[len(spans)-2].attrs["tuple.values"] != string(values) {
			t.Error("the huge span was cut")
		}
	})
}

func TestCallersSlicesAreNotKept(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, open)
		text, targets := []byte("[1]"), []int{4}
		r.Transfer(Transfer{Emit: r.Emit(Emit{Task: 6, Targets: targets, Values: text}), Task: 4, Key: text})
		text[1], targets[0] = '2', 5
		mustStop(t, r)
		spans := readSpans(t, path)
		emit, transfer := spans[1].attrs, spans[2].attrs
		if emit["tuple.values"] != "[1]" || emit["tuple.targets"].([]any)[0] != int64(4) || transfer["tuple.key"] != "[1]" {
			t.Errorf("got %v and %v", emit, transfer)
		}
	})
}

func TestJournalAllocatesNothing(t *testing.T) {
	r, _ := mustOpen(t, OpenJournal)
	allocations := testing.AllocsPerRun(1000, func() {
		recordTree(r, 1)
		root := r.Emit(Emit{Task: 6, Stream: "default", MessageID: "1", Previous: r.start, Values: []byte("[1]")})
		r.Emit(Emit{Task: 4, Stream: "default", Anchors: []Span{root, root}})
		r.Fail(4, root, "no")
		r.Drop(4, root, DropMoved)
		r.GiveUp(6, root, "no")
		r.Flush()
	})
	if allocations != 0 {
		t.Errorf("%v allocations a round", allocations)
	}
}

func TestDiscardGivesUniqueIDs(t *testing.T) {
	seen := map[uint64]bool{0: true}
	for range 10 {
		r := Discard(subscription)
		for range 1000 {
			root := r.Emit(Emit{Task: 6})
			ack := r.Ack(4, root)
			if seen[root.ID] || seen[ack.ID] || ack.Trace != root.Trace || ack.End < root.End || root.End == 0 {
				t.Fatalf("got %v and %v", root, ack)
			}
			seen[root.ID], seen[ack.ID] = true, true
		}
		r.Flush()
		mustStop(t, r)
	}
}
