package launcher

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/tracing"
)

// logInterval is how often progress is shown where a line cannot be rewritten.
const logInterval = 5 * time.Second

// display writes to standard error.
type display struct {
	terminal bool
	began    time.Time
	shown    time.Time
	unread   bool // it is a pipe whose reader has gone
}

// SurviveBrokenPipe keeps the process alive when the reader of its output has
// gone. Ctrl-C on a pipeline ends tee at once, and must still drain the run.
func SurviveBrokenPipe() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // children would inherit an Ignore
}

func newDisplay() *display {
	now := time.Now()
	return &display{terminal: console.TakesEscapes(os.Stderr), began: now, shown: now}
}

func (d *display) begin() { d.began = time.Now() }

func (d *display) write(line, end string) {
	if d.terminal {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	_, err := fmt.Fprint(os.Stderr, printable.Line(line), end)
	d.unread = errors.Is(err, syscall.EPIPE)
}

func (d *display) say(format string, args ...any) { d.write(fmt.Sprintf(format, args...), "\n") }

func (d *display) progress(p engine.Progress, workers int) {
	line := fmt.Sprintf("%.0fs, %s: %s", time.Since(d.began).Seconds(), count(workers, "worker"), describe(p))
	if p.Errors > 0 {
		line += ", " + count(int(p.Errors), "task error") + " in the logs"
	}
	if d.terminal {
		// A line that wraps cannot be rewritten.
		if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
			line = line[:min(len(line), width-1)]
		}
		d.write(line, "")
	} else if time.Since(d.shown) >= logInterval {
		d.shown = time.Now()
		d.write(line, "\n")
	}
}

func (d *display) ended(end control.End, p engine.Progress) {
	elapsed := time.Since(d.began).Seconds()
	if end.Reason == tracing.Aborted {
		d.say("The run was aborted after %.1fs: %s", elapsed, end.Cause)
	} else {
		d.say("The run %s after %.1fs: %s", end.Reason, elapsed, describe(p))
	}
}

func (l *launch) progress() (sum engine.Progress) {
	for _, c := range l.children {
		sum.Add(c.last.Progress)
	}
	return sum
}

func describe(p engine.Progress) string {
	text := fmt.Sprintf("%d emitted, %d delivered, %d acked", p.Emitted, p.Transferred, p.Acked)
	if p.Replayed > 0 {
		text += fmt.Sprintf(", %d replayed", p.Replayed)
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
