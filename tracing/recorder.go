package tracing

import "sync"

// Recorder records the spans of one process. It is safe for concurrent use, and
// its methods keep no slice that they are given.
type Recorder struct {
	*pen
	clock   func() int64
	catalog *catalog
	file    *file
	start   Span
	peers   roster
	marks   marker

	// At most one of these is set.
	journal  *journalSink
	sdk      *sdkSink
	provider *providerSink
	// For the last two, under the pen's turn.
	sent    int64
	sentAt  int64
	stopped bool

	closing  sync.Once
	closeErr error
}

// Now reads the clock of [Span.End]: the wall time at which the Recorder was
// made, plus the monotonic time since.
func (r *Recorder) Now() int64 { return r.clock() }

// Flush returns once every span recorded or committed before the call has been handed to the
// operating system. It does not sync the disk. Concurrent callers share a write,
// and recording goes on meanwhile. Only the journal is flushed: see [OpenSDK].
func (r *Recorder) Flush() {
	if r.journal != nil {
		r.journal.flush()
	}
}

// send numbers a draft, and passes it to the SDK or the provider.
func (r *Recorder) send(d *draft) (span Span) {
	r.sentAt = d.end
	switch r.sent++; {
	case r.stopped:
		span = r.ids.child(d.parent, d.end)
	case r.sdk != nil:
		span = r.sdk.add(d.numbered(r.sent))
	default:
		span = r.provider.add(d.numbered(r.sent))
	}
	r.stopped = r.stopped || d.shape.op == opStop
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
