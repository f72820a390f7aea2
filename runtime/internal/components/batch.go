package components

import (
	"errors"
	"sync"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

// batch joins its inputs: it holds them until there are size, or the first has
// waited for wait, and emits the first one's values anchored to all.
type batch struct {
	size int
	wait time.Duration

	// mutex is held through an emit, so that a slow receiver holds back Execute too.
	mutex sync.Mutex
	outlet
	held []*runtime.Tuple
	due  time.Time
	// timer is set by Execute only, so Close may read it without waiting for an emit.
	timer *time.Timer
}

func configureBatch(c Config) func() runtime.Bolt {
	size, wait := c.With.At("size").Count(0, 0), c.With.At("wait").Duration(time.Second)
	if size == 0 && wait == 0 {
		c.With.At("wait").Refuse(`with no "size" and no "wait", a batch is never emitted`)
	}
	return func() runtime.Bolt { return &batch{size: size, wait: wait, outlet: outlet{stream: c.Stream}} }
}

func (b *batch) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if in.IsTick() {
		return nil
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.held = append(b.held, in)
	if len(b.held) == b.size {
		b.flush(out)
	} else if len(b.held) == 1 && b.wait > 0 {
		b.startWaiting(out)
	}
	return nil
}

func (b *batch) startWaiting(out *runtime.Collector) {
	b.due = time.Now().Add(b.wait)
	if b.timer != nil {
		b.timer.Reset(b.wait)
		return
	}
	b.timer = time.AfterFunc(b.wait, func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		// The batch that set the timer may have filled up meanwhile.
		if len(b.held) > 0 && !time.Now().Before(b.due) {
			b.flush(out)
		}
	})
}

func (b *batch) flush(out *runtime.Collector) {
	_, err := out.Send(runtime.Output{Anchors: b.held, Stream: b.stream, Values: b.held[0].Values(), Task: b.nextDirect()})
	for _, in := range b.held {
		if err == nil {
			out.Ack(in)
		} else if !errors.Is(err, runtime.ErrStopped) {
			out.Fail(in, err.Error())
		}
	}
	clear(b.held)
	b.held = b.held[:0]
}

func (b *batch) Close() error {
	if b.timer != nil {
		b.timer.Stop()
	}
	return nil
}
