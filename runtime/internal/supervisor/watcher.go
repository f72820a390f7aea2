package supervisor

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Watcher verifies a run while it goes on. Its methods return at once.
type Watcher interface {
	// Begin comes before the first worker starts.
	Begin(dir rundir.Dir)
	// Look is called a few times a second, with what may be deleted of each process's journal.
	Look(released map[string]journal.Release) View
}

// View is what a [Watcher] knows. Its texts may hold any character.
type View struct {
	// Account is empty until there is one.
	Account string
	Paces   []Pace
	// Notes tell of trouble.
	Notes []string
	// Abort, if set, is a cause to end the run at once.
	Abort string
}

// Pace is how one component is doing.
type Pace struct {
	Component                  string
	PerSecond, Pending, Failed int
	P99                        time.Duration
}

func (s *supervisor) watch() (view View) {
	if s.Watcher == nil {
		return view
	}
	if view = s.Watcher.Look(s.evidence.released()); view.Abort != "" && s.end == nil {
		s.abort(view.Abort)
	}
	return view
}

func (p Pace) name() string { return printable.Clip(printable.Line(p.Component), 24) }

func (p Pace) p99() string {
	if p.P99 == 0 {
		return "-"
	}
	unit := time.Duration(1)
	for p.P99/unit >= 100 {
		unit *= 10
	}
	return p.P99.Round(unit).String()
}

func (v View) table() (rows []string) {
	if len(v.Paces) == 0 {
		return nil
	}
	width := len("component")
	for _, p := range v.Paces {
		width = max(width, utf8.RuneCountInString(p.name()))
	}
	const row = "  %-*s %9s %8s %8s %7s"
	rows = append(rows, fmt.Sprintf(row, width, "component", "done/s", "pending", "failed", "p99"))
	for _, p := range v.Paces {
		rows = append(rows, fmt.Sprintf(row, width, p.name(), plain.Number(p.PerSecond), plain.Number(p.Pending), plain.Number(p.Failed), p.p99()))
	}
	return rows
}

// inLine is the table for a log.
func (v View) inLine() string {
	if len(v.Paces) == 0 {
		return ""
	}
	var parts []string
	for _, p := range v.Paces {
		parts = append(parts, fmt.Sprintf("%s %d/s, %d pending, %d failed, p99 %s", p.name(), p.PerSecond, p.Pending, p.Failed, p.p99()))
	}
	return " (" + strings.Join(parts, "; ") + ")"
}
