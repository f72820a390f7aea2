package export

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

// maxHelpers is about as many as one reader of the file can keep busy.
const maxHelpers = 7

// job is some whole records, and all that it takes to read them.
type job struct {
	scratch
	lines lineScanner
	batch Batch
	// data lies in buffer.
	data, buffer []byte
	scan         func(*job) bool
	done, ok     bool
	// frames unpacks records into frame, and unpacked counts their bytes.
	frames   *zstd.Decoder
	frame    []byte
	unpacked int64
}

// crew shares jobs between the goroutine that reads the file and its helpers.
// Whoever finishes the oldest job commits it, so nobody waits for a turn.
type crew struct {
	sink    Sink
	helpers int
	// queue is nil until there is a second job.
	queue     chan *job
	submitted int
	helping   sync.WaitGroup
	// failed is set when the oldest job has failed. No later one is committed.
	failed atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	// open has the jobs that are not committed, oldest first.
	open, idle []*job
	committing bool
	// unpacked sums that of the committed jobs.
	unpacked int64
}

func newCrew(sink Sink) *crew {
	c := &crew{sink: sink, helpers: min(runtime.GOMAXPROCS(0)-1, maxHelpers)}
	c.changed.L = &c.mu
	return c
}

// idleJob waits if a helper has fallen far behind, so that memory stays bounded.
func (c *crew) idleJob() *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.open) >= 8+3*c.helpers && !c.failed.Load() {
		c.changed.Wait()
	}
	if last := len(c.idle) - 1; last >= 0 {
		j := c.idle[last]
		c.idle = c.idle[:last]
		return j
	}
	j := &job{batch: c.sink.NewBatch()}
	j.visit, j.layouts.varies = j.batch.Add, c.sink.Varies
	return j
}

// submit leaves a job to the helpers or, if they have enough to do, does it.
func (c *crew) submit(j *job) {
	c.mu.Lock()
	j.done, c.open = false, append(c.open, j)
	c.mu.Unlock()
	if c.submitted++; c.submitted == 2 && c.helpers > 0 {
		c.queue = make(chan *job, 1+2*c.helpers)
		for range c.helpers {
			c.helping.Go(c.help)
		}
	}
	select {
	case c.queue <- j:
	default:
		c.do(j)
	}
}

func (c *crew) help() {
	for j := range c.queue {
		c.do(j)
	}
}

func (c *crew) do(j *job) {
	j.overflowed, j.unpacked = false, 0
	ok := !c.failed.Load() && j.scan(j)
	c.mu.Lock()
	defer c.mu.Unlock()
	if j.done, j.ok = true, ok; c.committing {
		return
	}
	c.committing = true
	for len(c.open) > 0 && c.open[0].done && c.open[0].ok {
		oldest := c.open[0]
		c.mu.Unlock()
		oldest.batch.Commit()
		c.mu.Lock()
		c.unpacked += oldest.unpacked
		c.open, c.idle = slices.Delete(c.open, 0, 1), append(c.idle, oldest)
		c.changed.Signal()
	}
	c.committing = false
	c.failed.Store(len(c.open) > 0 && c.open[0].done)
	c.changed.Signal()
}

// finish ends the helpers. It returns the bytes of the jobs that were not committed,
// and how many bytes the others unpacked.
func (c *crew) finish() (unread []byte, unpacked int64) {
	if c.queue != nil {
		close(c.queue)
		c.help()
		c.helping.Wait()
	}
	for _, j := range c.open {
		j.batch.Discard()
		unread = append(unread, j.data...)
	}
	c.idle = append(c.idle, c.open...)
	c.open, c.queue, c.submitted = c.open[:0], nil, 0
	c.failed.Store(false)
	unpacked, c.unpacked = c.unpacked, 0
	return unread, unpacked
}
