package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/tracing"
)

// display writes to standard error.
type display struct {
	quiet  bool
	screen *Screen
	meter  *progress.Meter
	shown  time.Time
	unread bool // it is a pipe whose reader has gone
}

// SurviveBrokenPipe keeps the process alive when the reader of its output has
// gone. Ctrl-C on a pipeline ends tee at once, and must still drain the run.
func SurviveBrokenPipe() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // children would inherit an Ignore
}

func newDisplay(config Config) *display {
	now := time.Now()
	d := &display{quiet: config.Quiet, screen: config.Screen, meter: progress.NewMeter(config.Out, now), shown: now}
	if d.screen == nil {
		d.screen = &Screen{}
	}
	return d
}

func (d *display) say(format string, args ...any) {
	if !d.quiet {
		_, err := fmt.Fprintln(d.screen, printable.Line(fmt.Sprintf(format, args...)))
		d.unread = errors.Is(err, syscall.EPIPE)
	}
}

func (d *display) progress(status engine.Status, workers int, view View) {
	d.meter.Look(status, time.Now())
	who, notes := plain.Count(workers, "worker"), view.Notes
	if why := d.meter.Why(); why != "" {
		notes = append([]string{why}, notes...)
	}
	counts := cmp.Or(view.Account, d.meter.Counts())
	if d.screen.redraws() {
		d.screen.draw(d.meter.Head(who, counts), view.table(), notes)
	} else if time.Since(d.shown) >= progress.LogInterval {
		d.shown = time.Now()
		d.say("%s", strings.Join(append([]string{d.meter.Head(who, counts+view.inLine())}, notes...), "; "))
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
