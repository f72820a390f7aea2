package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// display writes to standard error.
type display struct {
	quiet, terminal bool
	meter           *progress.Meter
	shown           time.Time
	unread          bool // it is a pipe whose reader has gone
}

// SurviveBrokenPipe keeps the process alive when the reader of its output has
// gone. Ctrl-C on a pipeline ends tee at once, and must still drain the run.
func SurviveBrokenPipe() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // children would inherit an Ignore
}

func newDisplay(dir rundir.Dir, quiet bool) *display {
	now := time.Now()
	return &display{quiet: quiet, terminal: !quiet && console.TakesEscapes(os.Stderr), meter: progress.NewMeter(dir, now), shown: now}
}

func (d *display) write(line, end string) {
	if d.quiet {
		return
	}
	if d.terminal {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	_, err := fmt.Fprint(os.Stderr, printable.Line(line), end)
	d.unread = errors.Is(err, syscall.EPIPE)
}

func (d *display) say(format string, args ...any) { d.write(fmt.Sprintf(format, args...), "\n") }

func (d *display) progress(status engine.Status, workers int) {
	d.meter.Look(status, time.Now())
	who := plain.Count(workers, "worker")
	if d.terminal {
		width, _, _ := term.GetSize(int(os.Stderr.Fd())) // a line that wraps cannot be rewritten
		d.write(d.meter.Line(who, width), "")
	} else if time.Since(d.shown) >= progress.LogInterval {
		d.shown = time.Now()
		d.write(d.meter.Line(who, 0), "\n")
	}
}

func (d *display) ended(end control.End, status engine.Status) {
	d.meter.Look(status, time.Now())
	if elapsed := d.meter.Elapsed().Seconds(); end.Reason == tracing.Aborted {
		d.say("The run was aborted after %.1fs: %s", elapsed, end.Cause)
	} else {
		d.say("The run %s after %.1fs: %s", end.Reason, elapsed, d.meter.Counts())
	}
}
