package multilang

import (
	"io"
	"sync"
)

// outbox writes to a child on a goroutine of its own. If the reader of a child's
// output waited on its input, the two could wait on each other.
type outbox struct {
	wake chan struct{}

	mu sync.Mutex
	// A child that asked for task ids waits for them, so they overtake the rest.
	taskIDs, others [][]byte
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) send(frame []byte) { o.add(&o.others, frame) }

func (o *outbox) sendTaskIDs(tasks []int) { o.add(&o.taskIDs, frame(append([]int{}, tasks...))) }

func (o *outbox) add(queue *[][]byte, frame []byte) {
	o.mu.Lock()
	*queue = append(*queue, frame)
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *outbox) next() (frame []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, queue := range []*[][]byte{&o.taskIDs, &o.others} {
		if len(*queue) > 0 {
			frame, (*queue)[0], *queue = (*queue)[0], nil, (*queue)[1:]
			return frame
		}
	}
	return nil
}

// deliver writes until done is closed. A child that cannot be written to has died,
// which its reader reports.
func (o *outbox) deliver(to io.Writer, done <-chan struct{}) {
	for {
		for frame := o.next(); frame != nil; frame = o.next() {
			_, _ = to.Write(frame)
		}
		select {
		case <-o.wake:
		case <-done:
			return
		}
	}
}
