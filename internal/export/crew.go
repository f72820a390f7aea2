package export

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
)

const (
	// maxWorkers is more than can be kept busy, since they read and commit in turn.
	maxWorkers = 8
	// spareJobs bounds how far decoding runs ahead of committing.
	spareJobs = 6
	// Of more than fewLanes, each is closed after its first batch until its time comes.
	fewLanes = 16
	// maxLanes bounds the open files. A further lane waits until one has ended.
	maxLanes = 512
)

// job is a batch, and the memory that it takes to fill it.
type job struct {
	scratch
	batch  Batch
	buffer []byte
	jobState
	// The crew's mu guards these.
	done, failed bool
}

type jobState struct {
	// data is whole records within buffer, for scan to decode. Without them the lane has filled the batch.
	data []byte
	scan func(*reader, []byte) bool
	// bytesRead counts what the lane read from its files, and unpacked what scan unpacked.
	bytesRead, unpacked int64
	// holds asks that the lane wait until this job is committed or discarded.
	holds bool
	// last says that the lane has ended, with err.
	last bool
	err  error
}

// crew reads lanes on several cores. It guesses which jobs to decode ahead, but what
// it commits next depends only on what it has committed. Whichever worker is free commits.
type crew struct {
	sink      Sink
	progress  func(int64)
	bytesRead int64
	workers   int

	mu      sync.Mutex
	changed sync.Cond
	// lanes has those that are not wholly committed, in the order in which they begin.
	lanes []*lane
	// These are stacks, so that few are used, and a worker mostly gets what is in its cache.
	idle       []*job
	idleTools  []*tools
	open       int
	committing bool
	err        error
}

func newCrew(sink Sink, progress func(int64)) *crew {
	c := &crew{sink: sink, progress: progress, workers: min(runtime.GOMAXPROCS(0), maxWorkers)}
	c.changed.L = &c.mu
	return c
}

// run reads lanes to their ends, or to the first error in the order of commits.
func (c *crew) run(lanes []*lane) error {
	defer func() {
		for _, l := range lanes {
			l.close()
		}
	}()
	c.mu.Lock()
	c.lanes = slices.Clone(lanes)
	for _, l := range lanes {
		if l.opening = len(lanes) > 1; l.opening && c.err == nil {
			c.decode(l)
			c.commit(l)
		}
		if len(lanes) > fewLanes {
			l.close()
		}
	}
	slices.SortStableFunc(c.lanes, func(a, b *lane) int { return cmp.Compare(a.clock, b.clock) })
	c.mu.Unlock()
	var helpers sync.WaitGroup
	for range c.workers - 1 {
		helpers.Go(c.work)
	}
	c.work()
	helpers.Wait()
	return c.err
}

// work holds mu, which decode and commit let go of while they take time.
func (c *crew) work() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.lanes) > 0 && c.err == nil {
		lanes := c.lanes[:min(len(c.lanes), maxLanes)]
		due := slices.MinFunc(lanes, func(a, b *lane) int { return cmp.Compare(a.clock, b.clock) })
		switch {
		case len(due.open) == 0:
			c.decode(due)
		case due.open[0].done && !due.open[0].failed && !c.committing:
			c.commit(due)
		case due.open[0].failed && !slices.ContainsFunc(due.open, func(j *job) bool { return !j.done }):
			c.discard(due)
		default:
			if next := likeliest(lanes); next != nil && !next.busy && !next.held && c.open < c.workers+spareJobs {
				c.decode(next)
			} else {
				c.changed.Wait()
			}
		}
	}
}

// likeliest returns the lane that will first need another job, if any will.
func likeliest(lanes []*lane) (first *lane) {
	var earliest int64
	for _, l := range lanes {
		if n := len(l.open); n > 0 && !l.busy && l.open[n-1].last {
			continue
		}
		if turn := l.turn(); first == nil || turn < earliest {
			first, earliest = l, turn
		}
	}
	return first
}

// decode adds a job to a lane, and does it.
func (c *crew) decode(l *lane) {
	j, t := pop(&c.idle), pop(&c.idleTools)
	if j.batch == nil {
		j.batch = c.sink.NewBatch()
		j.visit, j.layouts.varies = j.batch.Add, c.sink.Varies
	}
	l.open, l.busy, c.open = append(l.open, j), true, c.open+1
	reopens, clock := l.closed && l.resume == nil, l.clock
	c.mu.Unlock()
	if l.fill(j, t); reopens && !j.last && j.latest == clock { // that batch is committed
		j.batch.Discard()
		j.empty()
		l.fill(j, t)
	}
	c.mu.Lock()
	l.busy, l.held = false, l.held || j.holds
	c.changed.Broadcast()
	if j.scan != nil {
		c.mu.Unlock()
		// The lane's reader counts the records without a span.
		r := reader{scratch: &j.scratch, tools: t}
		ok := j.scan(&r, j.data) && j.visited > 0
		j.unpacked = r.file.unpacked
		c.mu.Lock()
		j.failed, l.held = !ok, l.held || !ok
		c.changed.Broadcast()
	}
	j.done, c.idleTools = true, append(c.idleTools, t)
}

func (c *crew) commit(l *lane) {
	j := l.open[0]
	c.committing = true
	c.mu.Unlock()
	if j.visited > 0 {
		j.batch.Commit()
	}
	if c.bytesRead += j.bytesRead; c.progress != nil {
		c.progress(c.bytesRead)
	}
	c.mu.Lock()
	if j.latest > 0 {
		l.clock, l.pace = j.latest, max(0, j.latest-cmp.Or(l.clock, j.latest))
	}
	if c.committing, c.err, l.unpacked = false, j.err, l.unpacked+j.unpacked; j.last {
		c.lanes = slices.DeleteFunc(c.lanes, func(other *lane) bool { return other == l })
		l.close()
	}
	c.release(l, 1)
}

// discard gives the bytes of a job that failed, and of all after it, back to the lane's reader.
func (c *crew) discard(l *lane) {
	l.refused = len(l.open[0].data)
	for _, j := range l.open {
		j.batch.Discard()
		l.unread, c.bytesRead = append(l.unread, j.data...), c.bytesRead+j.bytesRead
	}
	c.release(l, len(l.open))
}

// pop takes the top of a stack, or a new one if it is empty.
func pop[T any](stack *[]*T) (top *T) {
	last := len(*stack) - 1
	if last < 0 {
		return new(T)
	}
	top, *stack = (*stack)[last], (*stack)[:last]
	return top
}

// release takes back a lane's oldest n jobs.
func (c *crew) release(l *lane, n int) {
	for _, j := range l.open[:n] {
		if j.empty(); len(j.buffer) > wholeDocument {
			j.buffer = nil // or in time every job would hold the largest record
		}
		j.done, j.failed, c.idle, c.open = false, false, append(c.idle, j), c.open-1
	}
	l.open = slices.Delete(l.open, 0, n)
	l.held = l.held && len(l.open) > 0
	c.changed.Broadcast()
}

func (j *job) empty() { j.jobState, j.visited, j.latest, j.overflowed = jobState{}, 0, 0, false }
