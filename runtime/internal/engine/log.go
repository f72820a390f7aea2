package engine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/internal/printable"
)

func (w *Worker) openLog() error {
	file, err := os.OpenFile(w.dir.Log(w.config.Name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	w.logFile = &logFile{file: file, die: w.die}
	// A hook, because zerolog's own time format is a global that the program may own.
	stamp := zerolog.HookFunc(func(e *zerolog.Event, _ zerolog.Level, _ string) {
		e.Str("time", time.Now().Format("2006-01-02T15:04:05.000000Z07:00"))
	})
	w.log = zerolog.New(w.logFile).Hook(stamp).With().Str("worker", w.config.Name).Logger()
	w.gossipLog.log.Store(&w.log)
	return nil
}

// die ends the process when its journal or log cannot be written. Going on would
// ack tuples that left no evidence; a crash is something the run can survive.
func (w *Worker) die(err error) {
	fmt.Fprintf(os.Stderr, "worker %s: %v\n", w.config.Name, err)
	os.Exit(1)
}

// logFile writes each line straight out, so that a line outlives a crash.
type logFile struct {
	file *os.File
	die  func(error)
}

func (f *logFile) Write(line []byte) (int, error) {
	// A task's code may outlive its worker, and find the file closed.
	if _, err := f.file.Write(printable.JSON(line)); err != nil && !errors.Is(err, os.ErrClosed) {
		f.die(fmt.Errorf("cannot write the log: %w", err))
	}
	return len(line), nil
}

func (f *logFile) close() { _ = f.file.Close() }

// gossipLog passes memberlist's warnings on, once there is a log.
type gossipLog struct {
	log atomic.Pointer[zerolog.Logger]
}

func (g *gossipLog) Write(line []byte) (int, error) {
	level, text, _ := bytes.Cut(bytes.TrimSpace(line), []byte("] "))
	if log := g.log.Load(); log != nil && (string(level) == "[WARN" || string(level) == "[ERR") {
		log.Warn().Msg(string(text))
	}
	return len(line), nil
}
