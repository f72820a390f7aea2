package multilang

import (
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

// outbox writes to a child on a goroutine of its own. If the reader of a child's
// output waited on its input, the two could wait on each other.
type outbox struct {
	stdin *os.File
	wake  chan struct{}

	mu sync.Mutex
	// A child that asked for task ids waits for them, so they overtake the rest.
	taskIDs, others []byte
	delivering      bool
}

func newOutbox(stdin *os.File) *outbox { return &outbox{stdin: stdin, wake: make(chan struct{}, 1)} }

func (o *outbox) send(frames []byte) {
	o.mu.Lock()
	o.others = append(o.others, frames...)
	o.mu.Unlock()
	nudge(o.wake)
}

// sendTaskIDs spares the waking of a goroutine, if the pipe has room.
func (o *outbox) sendTaskIDs(tasks []int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.taskIDs = append(o.taskIDs, '[')
	for i, task := range tasks {
		if i > 0 {
			o.taskIDs = append(o.taskIDs, ',')
		}
		o.taskIDs = strconv.AppendInt(o.taskIDs, int64(task), 10)
	}
	if o.taskIDs = append(o.taskIDs, "]"+frameEnd...); !o.delivering {
		o.taskIDs = slices.Delete(o.taskIDs, 0, writeWithoutWaiting(o.stdin, o.taskIDs))
	}
	if len(o.taskIDs) > 0 {
		nudge(o.wake)
	}
}

func writeWithoutWaiting(pipe *os.File, data []byte) (written int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { written, _ = syscall.Write(int(fd), data) }) // deliver gets what is left
	}
	return max(written, 0)
}

// take appends all that waits to frames.
func (o *outbox) take(frames []byte) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames = append(append(frames, o.taskIDs...), o.others...)
	o.taskIDs, o.others, o.delivering = emptied(o.taskIDs), emptied(o.others), len(frames) > 0
	return frames
}

// deliver writes until done is closed. A child that cannot be written to has died,
// which its reader reports.
func (o *outbox) deliver(done <-chan struct{}) {
	for frames := []byte(nil); ; {
		for frames = o.take(frames); len(frames) > 0; frames = o.take(emptied(frames)) {
			_, _ = o.stdin.Write(frames)
		}
		select {
		case <-o.wake:
		case <-done:
			return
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
