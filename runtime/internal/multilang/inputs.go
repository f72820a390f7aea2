package multilang

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

const (
	// answeredKept is how many answered tuples are remembered, so that the span of a
	// second answer or a late anchor can name its tuple.
	answeredKept = 4096
	// lapsedKept is how many ids are remembered of tuples that were held for too long.
	lapsedKept = 1 << 16
)

// An id's remainder by kinds tells what it stood for, long after that is forgotten.
const (
	tupleID = iota
	tickID
	heartbeatID
	kinds
)

// inputs is what a bolt's child was handed, by id.
type inputs struct {
	// timeout is the topology's. A tuple that is never answered lapses long after it.
	timeout time.Duration

	mu       sync.Mutex
	first    int64
	issued   [kinds]int64 // the last of each
	oldest   int64        // no tuple up to this one is kept
	tuples   map[int64]*handed
	answered []int64
	// lapsed are unanswered and forgotten, as any id up to maybeLapsed may be.
	lapsed      map[int64]bool
	maybeLapsed int64
}

type handed struct {
	tuple    *runtime.Tuple
	tick     bool
	at       time.Time
	answered atomic.Bool

	// Of a tuple that is no tick, only the reader of messages uses these.
	named     bool // in an answer or as an anchor
	turnEnded time.Time
}

func newInputs(timeout time.Duration) *inputs {
	first := kinds * rand.Int64N(1<<60)
	in := &inputs{timeout: timeout, first: first, oldest: first, tuples: map[int64]*handed{}, lapsed: map[int64]bool{}}
	for kind := range in.issued {
		in.issued[kind] = first + int64(kind)
	}
	return in
}

// issue returns a new id, and keeps h under it if that is a tuple's.
func (in *inputs) issue(kind int, h *handed) int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.forgetOld()
	if in.issued[kind] += kinds; kind == tupleID {
		in.tuples[in.issued[kind]] = h
	}
	return in.issued[kind]
}

func (in *inputs) forgetOld() {
	for ; in.timeout > 0 && in.oldest < in.issued[tupleID]; in.oldest += kinds {
		id := in.oldest + kinds
		old := in.tuples[id]
		if old != nil && time.Since(old.at) < 2*in.timeout+time.Minute {
			return
		}
		if delete(in.tuples, id); old != nil && !old.answered.Load() {
			if in.lapsed[id] = true; len(in.lapsed) > lapsedKept {
				in.maybeLapsed = id
				clear(in.lapsed)
			}
		}
	}
}

// recall returns the tuple with an id. If it has none, stray says what the child
// has named, unless the child is right to: a tick, or a tuple that lapsed.
func (in *inputs) recall(id string, answering bool) (h *handed, stray string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	number, err := strconv.ParseInt(id, 10, 64)
	switch h = in.tuples[number]; {
	case err != nil || number < in.first+kinds || number > in.issued[number%kinds]:
		return nil, fmt.Sprintf("the id %q, which it was never given", excerpt([]byte(id)))
	case number%kinds == heartbeatID:
		return nil, "a heartbeat"
	case h == nil && number%kinds == tupleID && !in.lapsed[number] && number > in.maybeLapsed:
		return nil, "a tuple that it had already answered"
	case !answering:
	case h == nil:
		delete(in.lapsed, number)
	case !h.answered.Load():
		if in.answered = append(in.answered, number); len(in.answered) > answeredKept {
			delete(in.tuples, in.answered[0])
			in.answered = in.answered[1:]
		}
	}
	if h != nil {
		h.named = true
	}
	return h, ""
}
