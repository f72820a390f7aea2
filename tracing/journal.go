package tracing

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// frameSize is about the most that a frame holds, unless it is one huge span.
	frameSize = 256 << 10
	// writeDelay is how long a span waits in memory if nobody flushes.
	writeDelay = 100 * time.Millisecond
)

// journalSink encodes spans into one batch while the one before is written.
type journalSink struct {
	file *file
	// added and written are span numbers. They let flush return without a lock.
	added, written atomic.Int64

	mu      *sync.Mutex // the Recorder's
	filling batch
	timer   *time.Timer
	timing  bool

	writing sync.Mutex
	leaving batch
	framer  framer
}

func (r *Recorder) useJournal(p Process) {
	j := &journalSink{file: r.file, mu: &r.mu, timing: true}
	for _, resource := range resources(p, r.shapes.services) {
		j.framer.resources = append(j.framer.resources, encodeResource(resource))
	}
	j.filling.services, j.leaving.services = make([][]byte, len(j.framer.resources)), make([][]byte, len(j.framer.resources))
	j.timer = time.AfterFunc(writeDelay, j.flushOverdue)
	r.journal = j
}

// makeRoom writes out the batch if a span of this size would overfill it. The
// caller holds mu, which is released meanwhile.
func (j *journalSink) makeRoom(size int) {
	for j.filling.size > 0 && j.filling.size+size > frameSize {
		j.mu.Unlock()
		j.flush()
		j.mu.Lock()
	}
}

// add appends a span to the batch. The caller holds mu.
func (j *journalSink) add(e *event, s *shape, span *Span, seq int64) {
	j.filling.add(e, s, span, seq)
	j.added.Store(seq)
	if !j.timing {
		j.timing = true
		j.timer.Reset(writeDelay)
	}
}

func (j *journalSink) flush() {
	needed := j.added.Load()
	if j.written.Load() >= needed {
		return
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.written.Load() >= needed {
		return // the write that we waited for had our spans
	}
	j.mu.Lock()
	j.filling, j.leaving = j.leaving, j.filling
	last := j.added.Load()
	j.mu.Unlock()

	j.file.write(j.framer.build(&j.leaving))
	j.leaving.reset()
	j.written.Store(last)
}

func (j *journalSink) flushOverdue() {
	j.mu.Lock()
	j.timing = false
	j.mu.Unlock()
	j.flush()
}

func (j *journalSink) close() {
	j.timer.Stop()
	j.flush()
}
