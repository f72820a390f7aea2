package window

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

var (
	errPanic     = errors.New("its window panicked")
	errTimestamp = errors.New("a timestamp is too far from 1970 to be in milliseconds")
)

// windowed places each tuple on a line: by its number, or by nanoseconds. Windows
// on that line have a size, and end at the multiples of step.
type windowed struct {
	Spec
	process    func(Window) error
	keyed      bool
	size, step int64

	held []placed
	// closed is the point up to which windows have closed.
	closed int64
	// flushed is the point up to which windows were closed early, for want of input.
	flushed   int64
	count     int64
	newest    map[[2]string]int64 // timestamp, by source and stream
	lastInput time.Time
}

type placed struct {
	tuple *runtime.Tuple
	at    int64
}

func (b *windowed) Open(task *runtime.Task) error {
	b.size, b.step = cmp.Or(int64(b.Count), int64(b.Length)), cmp.Or(int64(b.SlideCount), int64(b.Slide))
	b.Idle = cmp.Or(b.Idle, task.Timeout()/3, idleWithoutTimeout)
	b.closed, b.flushed, b.newest = math.MinInt64, math.MinInt64, map[[2]string]int64{}
	if b.keyed && b.step < b.size {
		return errors.New("a bolt with keyed state needs tumbling windows, since a replay could not tell which of a tuple's sliding windows the state has")
	}
	return b.check(task.Timeout(), task.Topology().MaxPending)
}

func (b *windowed) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	now := time.Now()
	byArrival := b.Count == 0 && b.Timestamp == ""
	if !in.IsTick() {
		b.lastInput = now
	}
	switch {
	case byArrival:
		at := max(now.UnixNano(), b.closed) // even if the clock is set back
		if !in.IsTick() {
			b.held = append(b.held, placed{in, at})
		}
		b.closeUpTo(at, out)
	case in.IsTick():
		if len(b.held) > 0 && now.Sub(b.lastInput) >= b.Idle {
			b.flush(out)
		}
	case b.Count > 0:
		b.held = append(b.held, placed{in, b.count})
		b.count++
		b.closeUpTo(b.count, out)
	default:
		return b.takeStamped(in, out)
	}
	return nil
}

func (b *windowed) takeStamped(in *runtime.Tuple, out *runtime.Collector) error {
	milliseconds, err := runtime.Field[int64](in, b.Timestamp)
	if err == nil && max(milliseconds, -milliseconds) > math.MaxInt64/2/int64(time.Millisecond) {
		err = errTimestamp
	}
	if err != nil {
		return err
	}
	at := milliseconds * int64(time.Millisecond)
	if at < b.closed {
		return b.takeLate(placed{in, at}, out)
	}
	b.held = append(b.held, placed{in, at})
	stream := [2]string{in.Source(), in.Stream()}
	if newest, known := b.newest[stream]; !known || at > newest {
		b.newest[stream] = at
	}
	slowest := int64(math.MaxInt64)
	for _, newest := range b.newest {
		slowest = min(slowest, newest)
	}
	b.closeUpTo(slowest-int64(b.Lag), out)
	return nil
}

// takeLate never just acks, as Storm does: a replay is late too, and would be lost.
func (b *windowed) takeLate(late placed, out *runtime.Collector) error {
	in := late.tuple
	if b.LateStream != "" {
		_, err := out.Send(runtime.Output{Anchors: []*runtime.Tuple{in}, Stream: b.LateStream, Values: []any{in.Values()}})
		if err == nil {
			out.Ack(in)
		}
		return err
	}
	for end := b.endAfter(late.at); end-b.size <= late.at; end += b.step {
		if end > b.closed {
			b.held = append(b.held, late)
			return nil
		}
		w := b.window(end, out)
		w.Tuples, w.Partial = []*runtime.Tuple{in}, true
		if err := b.process(w); err != nil {
			out.Fail(in, err.Error())
			return nil
		}
	}
	out.Ack(in)
	return nil
}

func (b *windowed) window(end int64, out *runtime.Collector) Window {
	w := Window{Partial: end <= b.flushed, out: out}
	if b.Count == 0 {
		w.Start, w.End = time.Unix(0, end-b.size), time.Unix(0, end)
	}
	return w
}

// endAfter returns the end of the first window that ends after a point.
func (b *windowed) endAfter(point int64) int64 {
	return point - (point%b.step+b.step)%b.step + b.step
}

// closeUpTo processes the windows that end by a point and hold anything.
func (b *windowed) closeUpTo(point int64, out *runtime.Collector) {
	for len(b.held) > 0 && (b.closed == math.MinInt64 || b.endAfter(b.closed) <= point) {
		first := slices.MinFunc(b.held, func(x, y placed) int { return cmp.Compare(x.at, y.at) }).at
		end := b.endAfter(max(first, b.closed))
		if end > point {
			break
		}
		b.closed = end
		b.close(end, out)
	}
	b.closed = max(b.closed, point)
}

// flush closes what is open as though the input had ended, and then takes more.
func (b *windowed) flush(out *runtime.Collector) {
	if b.Count == 0 {
		for _, p := range b.held {
			b.flushed = max(b.flushed, p.at+b.size)
		}
		defer func(closed int64) { b.closed = closed }(b.closed)
		b.closeUpTo(math.MaxInt64, out)
		return
	}
	unseen := b.count%b.step != 0
	end := b.endAfter(b.count)
	if b.count, b.closed, b.flushed = end, end, end; unseen { // the count starts again at a window's edge
		b.close(end, out)
	}
	b.release(math.MaxInt64, out.Ack)
}

// close processes one window, and answers the tuples that it is done with.
func (b *windowed) close(end int64, out *runtime.Collector) {
	w := b.window(end, out)
	for _, p := range b.held {
		if p.at < end {
			w.Tuples = append(w.Tuples, p.tuple)
		}
	}
	err := errPanic
	defer func() {
		if err != nil {
			b.release(end, func(in *runtime.Tuple) { out.Fail(in, err.Error()) })
		}
	}()
	if err = b.process(w); err == nil {
		b.release(end+b.step-b.size, out.Ack)
	}
}

func (b *windowed) release(before int64, answer func(*runtime.Tuple)) {
	b.held = slices.DeleteFunc(b.held, func(p placed) bool {
		if p.at < before {
			answer(p.tuple)
		}
		return p.at < before
	})
}
