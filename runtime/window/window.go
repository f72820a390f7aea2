// Package window makes bolts that work on tumbling or sliding windows of their
// input, by count, by arrival time or by a timestamp in the tuples.
//
// As in Storm, what a window emits is anchored to every tuple in it, and a tuple
// is acked when no later window can hold it.
package window

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

const (
	longestTick = 50 * time.Millisecond
	// idleWithoutTimeout is Spec.Idle's default in a topology that has no timeout.
	idleWithoutTimeout = 10 * time.Second
)

// Spec describes windows by Count or by Length.
type Spec struct {
	// Count is the tuples in a window. One closes after every SlideCount tuples,
	// which is Count, for tumbling windows, unless given.
	Count, SlideCount int
	// Length is the time that a window covers. One closes at each multiple of
	// Slide since 1970, which is Length unless given.
	Length, Slide time.Duration

	// Timestamp names a field with milliseconds since 1970, which then stands in
	// for the time of arrival. A window closes once every input stream that has
	// sent anything is Lag past its end.
	Timestamp string
	Lag       time.Duration
	// LateStream, if set, is declared for tuples that come after that, with their
	// values in the one field "late_tuple". Otherwise each is processed alone, as a
	// [Window.Partial]. A replay is usually late.
	LateStream string

	// Idle is how long after the last input the windows that wait for more are
	// closed as they are, as [Window.Partial]. Without that, the end of a stream would time out and be
	// replayed for ever. The default is a third of the topology's timeout.
	Idle time.Duration

	_ struct{}
}

// Window is the tuples of one window, which is never empty.
type Window struct {
	// Tuples are in order of arrival. The slice is good only during the call.
	Tuples []*runtime.Tuple
	// A window by time covers from Start to just before End.
	Start, End time.Time
	// Partial marks a window that was closed for want of input, or that holds a
	// late tuple. Other calls may bring the rest of the same Start to End.
	Partial bool

	out *runtime.Collector
}

// Task returns the window's task, as for [runtime.StateOf].
func (w Window) Task() *runtime.Task { return w.Tuples[0].Task() }

// Emit sends values on the default stream, anchored to all of the window.
func (w Window) Emit(values ...any) error {
	_, err := w.Send(runtime.Output{Values: values})
	return err
}

// Send emits o, anchored to all of the window unless it names anchors of its own,
// and returns the tasks that it goes to.
func (w Window) Send(o runtime.Output) (tasks []int, err error) {
	if o.Anchors == nil {
		o.Anchors = w.Tuples
	}
	return w.out.Send(o)
}

// Bolt completes a bolt's spec, setting New and Tick, so that each task calls
// process with each window of its own input. If process returns an error or
// panics, the window's tuples are failed. With [runtime.BoltSpec.KeyedState], windows must
// tumble, and each tuple is in one window whose changes the state keeps.
//
// Windows that cannot complete within the topology's timeout or max_pending abort
// the run as their task opens.
func Bolt(bolt runtime.BoltSpec, spec Spec, process func(Window) error) runtime.BoltSpec {
	spec.SlideCount, spec.Slide = cmp.Or(spec.SlideCount, spec.Count), cmp.Or(spec.Slide, spec.Length)
	bolt.New = func() runtime.Bolt { return &windowed{Spec: spec, process: process, keyed: bolt.KeyedState} }
	if bolt.Tick = longestTick; spec.Slide > 0 {
		bolt.Tick = min(longestTick, max(spec.Slide/4, time.Millisecond))
	}
	if spec.LateStream != "" {
		streams := map[string][]string{spec.LateStream: {"late_tuple"}}
		maps.Copy(streams, bolt.Streams)
		bolt.Streams = streams
	}
	return bolt
}

func (s Spec) check(timeout time.Duration, maxPending int) error {
	switch byCount := s.Count != 0; {
	case byCount == (s.Length != 0) || min(s.Count, s.SlideCount) < 0 || min(s.Length, s.Slide, s.Lag, s.Idle) < 0:
		return errors.New("a window needs either Count or Length, and nothing negative")
	case s.SlideCount > s.Count || s.Slide > s.Length:
		return errors.New("a window must not slide by more than its size, or tuples would be in none")
	case byCount && s.Timestamp != "", s.Timestamp == "" && (s.Lag != 0 || s.LateStream != ""):
		return errors.New("a window's Timestamp needs a Length, and Lag and LateStream need a Timestamp")
	case maxPending > 0 && s.Count > maxPending:
		return fmt.Errorf("a window of %d tuples may never fill, since max_pending is %d", s.Count, maxPending)
	case timeout > 0 && s.Timestamp == "" && s.Length+s.Slide > timeout:
		return fmt.Errorf("a window's length and slide come to %v, and trees time out after %v; set a longer Timeout", s.Length+s.Slide, timeout)
	case timeout > 0 && s.Idle >= timeout:
		return fmt.Errorf("a window waits %v for more input, and trees time out after %v; set a longer Timeout", s.Idle, timeout)
	}
	return nil
}
