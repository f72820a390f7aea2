package multilang

import (
	"io"
	"strconv"
	"sync"
)

// outbox writes to a child on a goroutine of its own. If the reader of a child's
// output waited on its input, the two could wait on each other.
type outbox struct {
	wake chan struct{}

	mu sync.Mutex
	// A child that asked for task ids waits for them, so they overtake the rest.
	taskIDs, others []byte
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) send(frames []byte) {
	o.mu.Lock()
	o.others = append(o.others, frames...)
	o.mu.Unlock()
	nudge(o.wake)
}

func (o *outbox) sendTaskIDs(tasks []int) {
	o.mu.Lock()
	o.taskIDs = append(o.taskIDs, '[')
	for i, task := range tasks {
		if i > 0 {
			o.taskIDs = append(o.taskIDs, ',')
		}
		o.taskIDs = strconv.AppendInt(o.taskIDs, int64(task), 10)
	}
	o.taskIDs = append(o.taskIDs, "]"+frameEnd...)
	o.mu.Unlock()
	nudge(o.wake)
}

// take appends all that waits to frames.
func (o *outbox) take(frames []byte) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames = append(append(frames, o.taskIDs...), o.others...)
	o.taskIDs, o.others = emptied(o.taskIDs), emptied(o.others)
	return frames
}

// deliver writes until done is closed. A child that cannot be written to has died,
// which its reader reports.
func (o *outbox) deliver(to io.Writer, done <-chan struct{}) {
	for frames := []byte(nil); ; frames = emptied(frames) {
		select {
		case <-o.wake:
		case <-done:
			return
		}
		if frames = o.take(frames); len(frames) > 0 {
			_, _ = to.Write(frames)
		}
	}
}

// emptied keeps a buffer's memory, unless a large tuple has swollen it.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 2*mostBytes {
		return nil
	}
	return buffer[:0]
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
