package tracing

import "sync"

// Recorder records the spans of one process. It is safe for concurrent use, and
// its methods keep no slice that they are given.
type Recorder struct {
	clock func() int64
	file  *file
	start Span
	peers roster

	lacksReceipts bool

	// At most one of these is set. They are not behind an interface, because that
	// would move every span, and the caller's slices, to the heap.
	journal  *journalSink
	sdk      *sdkSink
	provider *providerSink

	// mu makes numbering and appending a span one step. It is taken after
	// journalSink.writing, never before.
	mu      sync.Mutex
	ids     idSource
	shapes  *shapes
	seq     int64
	lastEnd int64
	stopped bool

	closing  sync.Once
	closeErr error
}

// Now reads the clock of [Span.End]: the wall time at which the Recorder was
// made, plus the monotonic time since.
func (r *Recorder) Now() int64 { return r.clock() }

// Flush returns once every span recorded before the call has been handed to the
// operating system. It does not sync the disk. Concurrent callers share a write,
// and recording goes on meanwhile. Only the journal is flushed: see [OpenSDK].
func (r *Recorder) Flush() {
	if r.journal != nil {
		r.journal.flush()
	}
}

// record numbers e, gives it ids and times, and passes it to the sink.
func (r *Recorder) record(e *event) Span {
	now := r.clock()
	r.mu.Lock()
	if r.journal != nil {
		r.journal.makeRoom(e.size())
	}
	r.seq++
	r.lastEnd = max(r.lastEnd, now)
	var span Span
	switch {
	case r.stopped:
		span = r.ids.child(e.parent, r.lastEnd)
	case r.journal != nil:
		span = r.ids.child(e.parent, r.lastEnd)
		r.journal.add(e, r.shapes.of(&e.variant), &span, r.seq)
	case r.sdk != nil:
		span = r.sdk.add(e, r.shapes.of(&e.variant), r.lastEnd, r.seq)
	case r.provider != nil:
		span = r.provider.add(e, r.shapes.of(&e.variant), r.lastEnd, r.seq)
	default:
		span = r.ids.child(e.parent, r.lastEnd)
	}
	r.stopped = r.stopped || e.op == opStop
	r.mu.Unlock()
	return span
}

// writeOut is Flush for either sink.
func (r *Recorder) writeOut() {
	if r.sdk != nil {
		r.sdk.flush()
	}
	r.Flush()
}

func (r *Recorder) close() error {
	switch {
	case r.journal != nil:
		r.journal.close()
	case r.sdk != nil:
		r.sdk.close()
	case r.provider != nil:
		return r.provider.shortfall()
	default:
		return nil
	}
	return r.file.close()
}
