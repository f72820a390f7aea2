package core

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// Task is one life of a task's code. runtime.Task explains its methods.
type Task struct {
	core       *Core
	slot       *slot
	ctx        context.Context
	cancel     context.CancelFunc
	log        zerolog.Logger
	spans      OwnSpans
	checkpoint string
	// One of these is the task's collector.
	bolt  *Collector
	spout *SpoutCollector
	delay time.Duration // before it is opened

	// waiting counts its emits that wait for credit or for room under max_pending.
	waiting atomic.Int32
	// creditor is the task whose credit it waits for, or 0.
	creditor atomic.Int32
	// Guarded by the slot's lock.
	call     call
	nameCall func() string // or nil
	awaited  string        // outside the run
}

func (w *Core) newTask(s *slot) *Task {
	t := &Task{core: w, slot: s, log: w.config.Log.With().Str("component", s.component.Name).Int("task", s.id).Logger()}
	if s.crashes > 0 {
		t.delay = min(firstRestartDelay<<s.crashes, longestBackoff)
	}
	t.spans = w.host.OwnSpans(s.component.Name)
	t.ctx, t.cancel = context.WithCancel(t.spans.Context())
	return t
}

func (t *Task) ID() int                  { return t.slot.id }
func (t *Task) Component() string        { return t.slot.component.Name }
func (t *Task) Index() int               { return t.slot.id - t.slot.component.Tasks[0] }
func (t *Task) Parallelism() int         { return len(t.slot.component.Tasks) }
func (t *Task) Context() context.Context { return t.ctx }
func (t *Task) Logger() *zerolog.Logger  { return &t.log }
func (t *Task) Checkpoint() string       { return t.checkpoint }
func (t *Task) ChildLog() string         { return t.core.host.ChildLog(t.ID()) }
func (t *Task) RunEnded() bool           { return t.core.runEnded.Load() }

func (t *Task) FlushSpans() {
	t.slot.mu.Lock()
	t.slot.commitAndUnlock()
	t.core.recorder.Flush()
}

// Agree returns the first value that a task of the component proposed under name.
func (t *Task) Agree(name, proposal string) (string, error) {
	return t.core.host.Agree(t.slot.component.Tasks[0], name, proposal)
}

func (t *Task) TracerProvider() trace.TracerProvider { return t.spans }

// Collectors returns the task's collector, and nil for the other kind.
func (t *Task) Collectors() (*Collector, *SpoutCollector) { return t.bolt, t.spout }

// Layout returns the topology that the task is part of.
func (t *Task) Layout() *layout.Layout { return t.core.layout }

func (t *Task) DirectTasks(stream string) []int {
	if output := t.slot.component.Output(stream); output != nil {
		return slices.Clone(output.DirectTasks)
	}
	return nil
}

type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprint("panic: ", e.value) }

// catch, deferred around a task's own code, turns its panic into an error.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = &panicError{value: value, stack: debug.Stack()}
	}
}

func guard(code func() error) (err error) {
	defer catch(&err)
	return code()
}

// spawn runs the task's code in a goroutine of its own.
func (t *Task) spawn(run func()) {
	t.core.tasks.Go(func() {
		returned := false
		defer func() {
			if !returned {
				t.abort(errors.New("its goroutine was ended by runtime.Goexit"))
			}
		}()
		run()
		returned = true
	})
}

// open makes the task's code and opens it, or else aborts the run.
func (t *Task) open() (code Code, opened bool) {
	if t.delay > 0 {
		select {
		case <-time.After(t.delay):
		case <-t.ctx.Done():
			return code, false
		}
	}
	if !t.core.mayCall() {
		return code, false
	}
	t.enter(openMethod)
	err := guard(func() error {
		if code = t.core.makers[t.Component()](); t.spout != nil {
			t.spout.commit = code.Commit
		}
		if code.Open == nil {
			return nil
		}
		return code.Open(t)
	})
	if err != nil && t.ctx.Err() == nil {
		t.abort(fmt.Errorf("cannot open: %w", err))
	}
	return code, err == nil
}

func (t *Task) close(code Code) {
	if code.Close != nil && t.core.mayCall() {
		if err := guard(code.Close); err != nil {
			t.logError(fmt.Errorf("cannot close: %w", err))
		}
	}
}

// Report records, from any goroutine, that the task's code went wrong and goes on.
func (t *Task) Report(err error) {
	t.slot.mu.Lock()
	defer t.slot.commitAndUnlock()
	t.report(err)
}

// report is called under the slot's lock.
func (t *Task) report(err error) {
	t.slot.spans.Error(t.ID(), err.Error())
	t.countError(err)
}

// reportRestart is called under the slot's lock, as one step with the restart.
func (t *Task) reportRestart(err error) {
	t.slot.spans.Restart(t.ID(), err.Error())
	t.countError(err)
}

func (t *Task) countError(err error) {
	t.core.taskErrors.Add(1)
	t.logError(err)
}

func (t *Task) logError(err error) {
	event := t.log.Error().Err(err)
	var panicked *panicError
	if errors.As(err, &panicked) {
		event.Bytes("stack", panicked.stack)
	}
	event.Msg("task error")
}

// abort reports err and ends the run. The caller holds no slot's lock.
func (t *Task) abort(err error) {
	t.Report(err)
	t.core.host.Abort(fmt.Sprintf("%s: %v", t.title(), err))
}

func (t *Task) title() string {
	return fmt.Sprintf("%s task %d on %s", t.Component(), t.ID(), t.core.config.Worker)
}
