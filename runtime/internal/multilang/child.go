package multilang

import (
	"bufio"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime"
)

// watchesPerPatience is how finely silence is counted. It is counted in watches
// and not by the clock, so that a worker that was paused does not blame its child.
const watchesPerPatience = 20

// handshakeSyncs is the count of syncs once a child has sent its pid, which stands for one.
const handshakeSyncs = 1

// role is what differs between spouts and bolts.
type role interface {
	obey(*message) error
	// debt names what the child has yet to answer, and the call that it is thus in.
	debt() (unanswered, call string)
	// leeway is how long the child can go on without being heard.
	leeway() time.Duration
	// noteDeath reports whether no tuple can be blamed for it.
	noteDeath() (blameless bool)
}

// child is one task's conversation with its process.
type child struct {
	Config
	task      *runtime.Task
	process   *process
	outbox    *outbox
	role      role
	log       zerolog.Logger // writes to logFile
	logFile   *childLog
	stderr    stderr
	complaint complaint

	asked, synced atomic.Int64 // messages that call for a sync, and syncs
	heard         atomic.Int64 // messages of any kind
	handling      atomic.Bool  // the child's silence may be ours, as an emit can wait
	worked        atomic.Bool
	progress      chan struct{} // nudged when a turn ends
	ended         chan struct{} // closed once no more messages will be handled
	complained    atomic.Bool   // in the present turn
	hung          atomic.Bool

	// excuse is the exception of the last error command, which came at excusedAt.
	// Libraries then fail the tuples that it hit. Only the reader of messages uses these.
	excuse     string
	excusedAt  time.Time
	excuseUsed bool // for a tuple in its turn
	// spareSyncs are those that pystorm is about to send with its errors. A bolt's answer no heartbeat.
	spareSyncs int
}

// open starts the process and shakes hands with it.
func (c *child) open(task *runtime.Task, role role) (err error) {
	c.task, c.role = task, role
	c.logFile = &childLog{path: task.LogFile(), fileSize: c.logLimit() / logFiles}
	c.log = task.Logger().Output(c.logFile)
	c.stderr.log, c.stderr.threadDied, c.complaint.report = c.logStderr, c.complaint.raise, c.task.Report
	c.task.NameCalls(func() string { _, call := c.owed(); return call })
	c.progress, c.ended = make(chan struct{}, 1), make(chan struct{})
	pidDir, err := os.MkdirTemp("", "stormproof-pid-")
	if err != nil {
		return err
	}
	if c.process, err = startProcess(c.Config, &c.stderr); err != nil {
		_ = os.RemoveAll(pidDir)
		return err
	}
	go func() {
		// Nothing reads it, and a crash would leave it behind. A child may write it
		// after sending its pid, but has by the time that it answers anything.
		for gone := false; !gone && c.synced.Load() <= handshakeSyncs; {
			select {
			case <-time.After(50 * time.Millisecond):
			case <-c.process.exited:
				gone = true
			}
		}
		_ = os.RemoveAll(pidDir)
	}()
	c.outbox = newOutbox(c.process.stdin)
	c.asked.Store(handshakeSyncs)
	c.outbox.send(frame(handshake(c.task, c.Conf, pidDir)))
	go c.outbox.deliver(c.process.exited)
	go c.watch()

	c.process.stdout.leeway = role.leeway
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
		return c.autopsy(err)
	}
	c.synced.Store(handshakeSyncs)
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
				c.task.Crash(runtime.Crash{Err: c.autopsy(err), Worked: c.worked.Load(), Blameless: c.role.noteDeath()})
			}
			return
		}
	}
}

func (c *child) dispatch(m *message) error {
	if m.Command == "sync" {
		c.complaint.noteSync()
	}
	if c.note(m) {
		return nil
	}
	return c.role.obey(m)
}

// countSync passes over one that nothing called for.
func (c *child) countSync() {
	if c.synced.Load() < c.asked.Load() {
		c.synced.Add(1)
	}
}

// noteWork is called after a turn. One that came with an error may be the child's last.
func (c *child) noteWork() {
	if !c.complained.Swap(false) {
		c.worked.Store(true)
	}
}

var levels = []zerolog.Level{zerolog.TraceLevel, zerolog.DebugLevel, zerolog.InfoLevel, zerolog.WarnLevel, zerolog.ErrorLevel}

// note logs a log, error or metrics command, and reports whether m is one.
func (c *child) note(m *message) bool {
	switch m.Command {
	case "log":
		level := zerolog.InfoLevel
		if m.Level != nil && *m.Level >= 0 && *m.Level < len(levels) {
			level = levels[*m.Level]
		}
		c.log.WithLevel(level).Str("text", clipped(text(m.Msg))).Msg("child log")
	case "error":
		c.complained.Store(true)
		c.excuse, c.excusedAt, c.excuseUsed = reportedException(text(m.Msg)), time.Now(), false
		if pystormLine.MatchString(text(m.Msg)) {
			c.spareSyncs++
		}
		c.complaint.raise(c.excuse)
		c.log.Error().Str("text", clipped(text(m.Msg))).Msg("child error")
	case "metrics":
		c.log.Info().Str("name", clipped(m.Name)).Str("params", clipped(text(m.Params))).Msg("metric")
	default:
		return false
	}
	c.logFile.flush()
	return true
}

func clipped(text string) string { return printable.Clip(text, longestText) }

// logStderr writes all the lines at once, so that the child need not wait for each.
func (c *child) logStderr(data []byte) {
	for len(data) > 0 {
		size, line, _ := bufio.ScanLines(data, true)
		c.log.Warn().Bytes("text", line).Msg("stderr")
		data = data[size:]
	}
	c.logFile.flush()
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
	c.hung.Store(true)
	c.process.killGroup()
}

func (c *child) owed() (unanswered, call string) {
	if c.synced.Load() == 0 {
		return "the handshake", "the handshake"
	}
	return c.role.debt()
}

// Close lets the child see the end of its input, and then makes sure that it is gone.
func (c *child) Close() error {
	c.stderr.readThreadDeaths(true)
	if exception := c.complaint.close(); exception != "" {
		c.task.Report(errors.New(exception))
	}
	_ = c.process.stdin.Close()
	c.process.end(lastWordsTime)
	c.logFile.close()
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
