package export

import (
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxWorkers is more than can be kept busy, since they read and commit in turn.
	maxWorkers = 8
	// jobsPerWorker bounds how far a worker runs ahead of one that has fallen behind.
	jobsPerWorker = 4
)

// job is some whole records, and all that it takes to read them.
type job struct {
	scratch
	lines lineScanner
	batch Batch
	// data lies in buffer.
	data, buffer []byte
	// frames unpacks records into frame, and unpacked counts their bytes.
	frames   *zstd.Decoder
	frame    []byte
	unpacked int64
	// open holds until the job is committed or discarded. The crew's mu guards all three.
	open, done, ok bool
}

// crew reads on several cores. Each worker fetches its own bytes into its own jobs,
// so they stay in its cache. Whoever finishes the oldest job commits it, so nobody
// waits for a turn.
type crew struct {
	sink Sink
	// jobs has those of each worker.
	jobs [][]*job

	// fetching is taken before mu.
	fetching  sync.Mutex
	exhausted bool

	mu      sync.Mutex
	changed sync.Cond
	// open has the jobs that are not committed, oldest first.
	open       []*job
	committing bool
	// failed is set when the oldest job has failed. No later one is committed.
	failed   bool
	unpacked int64
}

func newCrew(sink Sink) *crew {
	c := &crew{sink: sink, jobs: make([][]*job, min(runtime.GOMAXPROCS(0), maxWorkers))}
	c.changed.L = &c.mu
	return c
}

// run does jobs until fetch has no data for one, or scan fails. It returns the bytes of
// the jobs that were not committed, and how many bytes the others unpacked.
func (c *crew) run(fetch, scan func(*job) bool) (unread []byte, unpacked int64) {
	c.exhausted, c.failed, c.unpacked = false, false, 0
	// The first job tells whether helpers are worth starting.
	if c.doJob(0, fetch, scan) {
		work := func(worker int) {
			for c.doJob(worker, fetch, scan) {
			}
		}
		var helpers sync.WaitGroup
		for worker := 1; worker < len(c.jobs); worker++ {
			helpers.Go(func() { work(worker) })
		}
		work(0)
		helpers.Wait()
	}
	for _, j := range c.open {
		j.batch.Discard()
		j.open, unread = false, append(unread, j.data...)
	}
	c.open = c.open[:0]
	return unread, c.unpacked
}

// doJob reports whether there may be another.
func (c *crew) doJob(worker int, fetch, scan func(*job) bool) bool {
	j := c.idleJob(worker)
	if j == nil || !c.begin(j, fetch) {
		return false
	}
	j.overflowed, j.unpacked = false, 0
	// The general reader counts the records without a span.
	before := j.visited
	ok := scan(j) && j.visited > before
	c.end(j, ok)
	return ok
}

// idleJob returns nil once a job has failed.
func (c *crew) idleJob(worker int) *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	for own := c.jobs[worker]; !c.failed; c.changed.Wait() {
		if i := slices.IndexFunc(own, func(j *job) bool { return !j.open }); i >= 0 {
			return own[i]
		}
		if len(own) < jobsPerWorker {
			j := &job{batch: c.sink.NewBatch()}
			j.visit, j.layouts.varies, c.jobs[worker] = j.batch.Add, c.sink.Varies, append(own, j)
			return j
		}
	}
	return nil
}

func (c *crew) begin(j *job, fetch func(*job) bool) bool {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	if c.exhausted = c.exhausted || !fetch(j); c.exhausted {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	j.open, j.done, c.open = true, false, append(c.open, j)
	return true
}

func (c *crew) end(j *job, ok bool) {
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
		oldest.open, c.open = false, slices.Delete(c.open, 0, 1)
		c.changed.Broadcast()
	}
	c.committing, c.failed = false, len(c.open) > 0 && c.open[0].done
	c.changed.Broadcast()
}
