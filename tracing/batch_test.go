package tracing

import (
	"slices"
	"sync"
	"testing"
)

func TestABatchGetsItsNumbersAtTheCommitAndKeepsItsTimes(t *testing.T) {
	r, path := mustOpen(t, OpenJournal)
	batch := r.Batch()
	early := batch.Emit(Emit{Task: 1, Stream: "default"})
	r.Flush()
	if spans := readSpans(t, path); len(spans) != 1 {
		t.Fatalf("%d spans were written before the commit", len(spans))
	}
	r.Error(2, "meanwhile")
	batch.Commit()
	mustStop(t, r)
	if emit := readSpans(t, path)[2]; emit.attrs["tuple.op"] != "emit" || int64(emit.EndTimestamp()) != early.End {
		t.Errorf("span 3 is %s at %d, want the emit at %d", emit.Name(), emit.EndTimestamp(), early.End)
	}
}

func TestBatchesOfAnySizeLeaveNoGapAndKeepTheirOrderConcurrentSafe(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		const tasks, emits = 4, 3000
		r, path := mustOpen(t, open)
		var all sync.WaitGroup
		for task, every := range [tasks]int{1, 7, 100, emits} {
			all.Go(func() {
				batch := r.Batch()
				for n := 1; n <= emits; n++ {
					if batch.Emit(Emit{Task: task + 1, Stream: "default", Attempt: n}); n%every == 0 || n == emits {
						batch.Commit()
					}
				}
			})
		}
		all.Wait()
		mustStop(t, r)
		late := r.Batch()
		late.Error(1, "after the stop")
		late.Commit()
		r.Flush()

		counts := make([]int64, tasks)
		spans := readSpans(t, path) // in the order of their numbers, with no gap
		for _, span := range spans[1 : len(spans)-1] {
			count := &counts[span.attrs["tuple.task"].(int64)-1]
			if *count++; span.attrs["tuple.attempt"] != *count {
				t.Fatalf("emit %d of its task is %v", *count, span.attrs)
			}
		}
		if !slices.Equal(counts, []int64{emits, emits, emits, emits}) {
			t.Errorf("the tasks have %v spans", counts)
		}
	})
}
