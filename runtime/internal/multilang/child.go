package multilang

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

// watchesPerPatience is how finely silence is counted. It is counted in watches
// and not by the clock, so that a worker that was paused does not blame its child.
const watchesPerPatience = 20

// child is one task's conversation with its process.
type child struct {
	Config
	task    *engine.Task
	process *process
	outbox  *outbox
	// handle takes the commands that differ between spouts and bolts.
	handle func(*message) error

	asked, synced atomic.Int64 // messages that call for a sync, and syncs
	heard         atomic.Int64 // messages of any kind
	handling      atomic.Bool  // the child's silence may be ours, as an emit can wait
	worked        atomic.Bool
	progress      chan struct{} // nudged after each message
	ended         chan struct{} // closed once no more messages will be handled

	mu         sync.Mutex
	hung       bool
	complained bool   // in the present turn
	complaint  string // of the last error command
}

// open starts the process and shakes hands with it.
func (c *child) open(task *runtime.Task, handle func(*message) error) (err error) {
	c.task, c.handle, c.outbox = (*engine.Task)(task), handle, newOutbox()
	c.progress, c.ended = make(chan struct{}, 1), make(chan struct{})
	pidDir, err := os.MkdirTemp("", "stormproof-pid-")
	if err != nil {
		return err
	}
	if c.process, err = startProcess(c.Config, task.Logger()); err != nil {
		_ = os.RemoveAll(pidDir)
		return err
	}
	go func() {
		// Nothing reads it, and a crash would leave it behind. A child may write it
		// after sending its pid, but has by the time that it answers anything.
		for gone := false; !gone && c.synced.Load() < 2; {
			select {
			case <-time.After(50 * time.Millisecond):
			case <-c.process.exited:
				gone = true
			}
		}
		_ = os.RemoveAll(pidDir)
	}()
	c.asked.Store(1)
	c.outbox.send(frame(handshake(c.task, c.Conf, pidDir)))
	go c.outbox.deliver(c.process.stdin, c.process.exited)
	go c.watch()

	in := bufio.NewReaderSize(c.process.stdout, 64<<10)
	opened := make(chan struct{})
	go func() {
		select {
		case <-task.Context().Done():
			c.process.killGroup()
		case <-opened:
		}
	}()
	err = c.readPID(in)
	if close(opened); err != nil {
		return fmt.Errorf("before its handshake was complete, %w", c.autopsy(err))
	}
	c.synced.Store(1)
	go c.listen(in)
	return nil
}

func (c *child) readPID(in *bufio.Reader) error {
	for {
		m, err := readMessage(in)
		switch {
		case err != nil || m.PID != nil:
			return err
		case !c.note(&m):
			return breachf(`sent the command %q in place of its "pid"`, m.Command)
		}
	}
}

func (c *child) listen(in *bufio.Reader) {
	defer close(c.ended)
	for {
		m, err := readMessage(in)
		if err == nil {
			c.handling.Store(true)
			err = c.dispatch(&m)
			c.heard.Add(1)
			c.handling.Store(false)
		}
		if _, breached := errors.AsType[breach](err); err != nil {
			switch {
			case c.task.Context().Err() != nil:
			case breached: // it would do the same again
				c.task.Abort(c.autopsy(err))
			default:
				c.task.Crash(c.autopsy(err), c.worked.Load())
			}
			return
		}
		select {
		case c.progress <- struct{}{}:
		default:
		}
	}
}

func (c *child) dispatch(m *message) error {
	if m.Command == "sync" {
		// Libraries send one more after an error, which may be the child's last word.
		if c.synced.Load() < c.asked.Load() {
			c.synced.Add(1)
		}
		return nil
	}
	if c.note(m) {
		return nil
	}
	return c.handle(m)
}

// noteWork is called after a turn. One that came with an error may be the child's last.
func (c *child) noteWork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.complained {
		c.worked.Store(true)
	}
	c.complained = false
}

var levels = []zerolog.Level{zerolog.TraceLevel, zerolog.DebugLevel, zerolog.InfoLevel, zerolog.WarnLevel, zerolog.ErrorLevel}

// note logs a log, error or metrics command, and reports whether m is one.
func (c *child) note(m *message) bool {
	switch log := c.task.Logger(); m.Command {
	case "log":
		level := zerolog.InfoLevel
		if m.Level != nil && *m.Level >= 0 && *m.Level < len(levels) {
			level = levels[*m.Level]
		}
		log.WithLevel(level).Str("text", text(m.Msg)).Msg("child log")
	case "error":
		c.mu.Lock()
		c.complaint, c.complained = text(m.Msg), true
		c.mu.Unlock()
		log.Error().Str("text", text(m.Msg)).Msg("child error")
	case "metrics":
		log.Info().Str("name", m.Name).Str("params", text(m.Params)).Msg("metric")
	default:
		return false
	}
	return true
}

// ask sends frames that end in a call for a sync, and returns its number.
func (c *child) ask(frames []byte) int64 {
	number := c.asked.Add(1)
	c.outbox.send(frames)
	return number
}

// await returns once done holds, or with ErrStopped once it never will.
func (c *child) await(done func() bool) error {
	for !done() {
		select {
		case <-c.progress:
		case <-c.ended:
			return runtime.ErrStopped
		case <-c.task.Context().Done():
			return runtime.ErrStopped
		}
	}
	return nil
}

// watch kills a child that owes a sync and says nothing at all for too long.
func (c *child) watch() {
	heard := c.heard.Load()
	for silent := 0; silent < watchesPerPatience; silent++ {
		select {
		case <-time.After(c.patience() / watchesPerPatience):
		case <-c.process.exited:
			return
		}
		if c.handling.Load() || c.heard.Load() != heard || c.synced.Load() == c.asked.Load() {
			heard, silent = c.heard.Load(), -1
		}
	}
	c.mu.Lock()
	c.hung = true
	c.mu.Unlock()
	c.process.killGroup()
}

// autopsy ends the process, and says why its messages ended in err.
func (c *child) autopsy(err error) error {
	_, breached := errors.AsType[breach](err)
	grace := lastWordsTime
	if breached {
		grace = 0
	}
	c.process.end(grace)
	c.mu.Lock()
	defer c.mu.Unlock()
	what := fmt.Sprintf("ended (%s)", c.process.cmd.ProcessState)
	if breached {
		what = err.Error()
	} else if c.hung {
		what = fmt.Sprintf("was silent for %v (%s), and was killed", c.patience(), patienceKey)
	}
	// The last line is the one that names an exception, so it comes first.
	if words := cmp.Or(c.process.stderr.String(), strings.TrimSpace(c.complaint)); words != "" {
		last := words[strings.LastIndexByte(words, '\n')+1:]
		if what += ", saying: " + last; last != words {
			what += "\n" + words[max(0, len(words)-stderrKept):]
		}
	}
	return fmt.Errorf("the child process %s", what)
}

// Close lets the child see the end of its input, and then makes sure that it is gone.
func (c *child) Close() error {
	_ = c.process.stdin.Close()
	c.process.end(lastWordsTime)
	return nil
}

// emitted answers an emit, and makes a breach of one that was refused for good.
func (c *child) emitted(m *message, tasks []int, err error) error {
	if err != nil && !errors.Is(err, runtime.ErrStopped) {
		return breachf("made a wrong emit: %w", err)
	}
	if m.wantsTaskIDs() {
		c.outbox.sendTaskIDs(tasks)
	}
	return nil
}
