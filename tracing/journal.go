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

// journalSink fills one frame while the one before is written.
type journalSink struct {
	file *file
	// added and written are span numbers. They let flush return without a lock.
	added, written atomic.Int64

	// mu makes numbering and appending spans one step. It is taken after writing, never before.
	mu      sync.Mutex
	filling frame
	latest  int64 // of the spans' times
	timer   *time.Timer
	timing  bool
	stopped bool

	writing sync.Mutex
	leaving frame
}

func (r *Recorder) useJournal(p Process) {
	var encoded [][]byte
	for _, resource := range resources(p, r.catalog.services) {
		encoded = append(encoded, encodeResource(resource))
	}
	j := &journalSink{file: r.file, timing: true, filling: newFrame(encoded), leaving: newFrame(encoded)}
	j.timer = time.AfterFunc(writeDelay, j.flushOverdue)
	r.journal, r.page = j, &page{}
}

// add numbers a page's spans. It first writes out the frame if they would overfill it.
func (j *journalSink) add(p *page) {
	j.mu.Lock()
	for j.filling.size > 0 && j.filling.size+len(p.data) > frameSize {
		j.mu.Unlock()
		j.flush()
		j.mu.Lock()
	}
	defer j.mu.Unlock()
	if j.stopped {
		return
	}
	j.filling.add(p, j.added.Load())
	j.latest = max(j.latest, p.latest)
	j.added.Add(int64(len(p.seqs)))
	if j.stopped = p.shape.op == opStop; !j.timing {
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

	j.file.write(j.leaving.take())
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
