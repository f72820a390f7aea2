package export

import (
	"errors"
	"iter"
)

// looseSpans is the size of a batch that a lane's reader decodes itself.
const looseSpans = 1024

var errStopped = errors.New("the lane was stopped")

// lane is a series of files. Its reader is a coroutine that fills one job at a
// time, with the job's memory and the worker's tools, so a lane that waits holds little.
type lane struct {
	files  []*file
	reader reader
	// resume is nil while the reader has not started.
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	job    *job
	// opening asks that the job be full with one record, which tells when the lane begins.
	opening bool
	// closed is set once a reader has been stopped.
	closed bool

	// The crew's mu guards the rest. The reader looks at it only after it was held.

	// open has the jobs that are not committed, oldest first.
	open []*job
	// busy is set while the reader runs, and held while it must wait for open to empty.
	busy, held bool
	// clock is when the last committed batch ended, and pace how long after the one before it.
	clock, pace int64
	// unread has the bytes of the jobs that were discarded, and refused counts those of the first.
	unread  []byte
	refused int
	// unpacked counts the bytes that the committed jobs unpacked.
	unpacked int64
}

// fill has the reader put spans, or records that are yet to be decoded, into a job.
func (l *lane) fill(j *job, t *tools) {
	r := &l.reader
	if l.resume == nil {
		r.windows[0].buffer, j.buffer = j.buffer, nil
		l.resume, l.stop = iter.Pull(func(yield func(struct{}) bool) {
			l.yield = yield
			if err := r.files(l.files); !errors.Is(err, errStopped) {
				l.job.last, l.job.err = true, err
			}
		})
	}
	l.job, r.lane, r.scratch, r.tools, r.bytesRead = j, l, &j.scratch, t, 0
	l.resume()
	if j.bytesRead = r.bytesRead; j.last && j.buffer == nil {
		j.buffer = r.windows[0].buffer
	}
}

// close lets go of the lane's file and memory. Another fill would start from its beginning.
func (l *lane) close() {
	if l.resume != nil {
		l.stop()
	}
	l.reader, l.resume, l.stop, l.yield, l.job = reader{}, nil, nil, nil, nil
	l.opening, l.closed = true, true
}

// handOver gives up the job, with the window's buffer, and goes on with the next one's.
func (l *lane) handOver(in *window) error {
	in.unread(nil)
	l.job.buffer, in.buffer, l.opening = in.buffer, nil, false
	if !l.yield(struct{}{}) {
		l.reader.halt = errStopped
		return errStopped
	}
	in.buffer, l.job.buffer, l.reader.file.visitedAt = l.job.buffer, nil, 0
	return nil
}

// pause comes before a record, and hands the job over if it is full.
func (r *reader) pause(in *window) error {
	if r.lane == nil || r.visited == 0 || !r.lane.opening && r.visited < looseSpans || len(in.peek(1)) == 0 {
		return nil
	}
	if err := r.lane.handOver(in); err != nil {
		return err
	}
	in.peek(1) // the caller may have seen this byte ahead
	return nil
}

// turn guesses what the clock will be once the open jobs are committed.
func (l *lane) turn() int64 {
	at := l.clock
	for _, j := range l.open {
		if !j.done {
			at += l.pace
		} else if j.latest > 0 {
			at = j.latest
		}
	}
	return at
}
