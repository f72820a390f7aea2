// Package fault names, checks and draws the faults that a launcher injects, and
// makes those of the network inside a worker.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/suggest"
)

// The kinds of fault.
const (
	Kill      = "kill"
	Restart   = "restart"
	Leave     = "leave"
	Join      = "join"
	Pause     = "pause"
	Partition = "partition"
	Break     = "break"
	Slow      = "slow"
	// Rebalance strikes a test's broker, and no worker.
	Rebalance = "rebalance"
)

// kinds are those that any run can have.
var kinds = []string{Kill, Restart, Leave, Join, Pause, Partition, Break, Slow}

// Fault is one thing that is to befall a run.
type Fault struct {
	Kind string
	// Worker is its victim, or a component that stands for the worker of its first
	// task, or for a join in a schedule the new worker.
	Worker string
	// At counts from the first assignment. For is 0 unless the kind lasts.
	At, For time.Duration
	// Acks, if above 0, takes the place of At: it is due when so many roots have been acked.
	Acks int64
}

// Lasts reports whether the fault has an end as well as a beginning.
func (f Fault) Lasts() bool {
	return f.Kind == Pause || f.Kind == Partition || f.Kind == Slow || f.Kind == Rebalance
}

// Crashes reports whether the fault ends a process without its stop.
func (f Fault) Crashes() bool { return f.Kind == Kill || f.Kind == Restart }

// Starts reports whether the fault starts a process.
func (f Fault) Starts() bool { return f.Kind == Join || f.Kind == Restart }

// String returns the fault as [Parse] takes it.
func (f Fault) String() string {
	when := f.At.String()
	if f.Acks > 0 {
		when = fmt.Sprint(f.Acks, "acks")
	}
	switch {
	case f.Kind == Join:
		return "join@" + when
	case f.Kind == Rebalance:
		return fmt.Sprintf("rebalance@%s+%s", when, f.For)
	case f.Lasts():
		return fmt.Sprintf("%s:%s@%s+%s", f.Kind, f.Worker, when, f.For)
	}
	return fmt.Sprintf("%s:%s@%s", f.Kind, f.Worker, when)
}

// Specs returns each fault's String.
func Specs(faults []Fault) (specs []string) {
	for _, f := range faults {
		specs = append(specs, f.String())
	}
	return specs
}

// Parse reads KIND:WORKER@TIME, with +DURATION for a fault that lasts, or join@TIME.
func Parse(spec string) (Fault, error) {
	f, err := parse(spec)
	if err != nil {
		return f, fmt.Errorf("--fault %q: %w", spec, err)
	}
	return f, nil
}

// ParseAll parses each spec.
func ParseAll(specs []string) (faults []Fault, err error) {
	faults = make([]Fault, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		faults[i], err = Parse(specs[i])
	}
	return faults, err
}

func parse(spec string) (f Fault, err error) {
	what, when := strings.TrimSpace(spec), ""
	sign := strings.LastIndex(what, "@") // a component's name may have one too
	timed := sign >= 0
	if timed {
		what, when = what[:sign], what[sign+1:]
	}
	var aimed bool
	f.Kind, f.Worker, aimed = strings.Cut(what, ":")
	if !slices.Contains(kinds, f.Kind) && f.Kind != Rebalance {
		return f, errors.New(suggest.Unknown("fault", f.Kind, kinds))
	}
	at, lasting, lasts := strings.Cut(when, "+")
	if !timed || aimed == (f.Kind == Join || f.Kind == Rebalance) || aimed && f.Worker == "" || lasts != f.Lasts() {
		return f, fmt.Errorf("write it like %s", Fault{Kind: f.Kind, Worker: "w2", At: time.Second, For: 3 * time.Second})
	}
	if count, counted := strings.CutSuffix(strings.TrimSuffix(at, "s"), "ack"); counted {
		f.Acks, err = strconv.ParseInt(count, 10, 64)
	} else {
		f.At, err = time.ParseDuration(at)
	}
	if err != nil || f.At < 0 || f.Acks < 0 {
		return f, fmt.Errorf("%q is no time after the start, such as 1s, 250ms or 100acks", at)
	}
	if lasts {
		if f.For, err = time.ParseDuration(lasting); err != nil || f.For <= 0 {
			return f, fmt.Errorf("%q is no length of time, such as 3s or 250ms", lasting)
		}
	}
	return f, nil
}

// WorkerName names a launcher's nth worker, from 1.
func WorkerName(n int) string { return "w" + strconv.Itoa(n) }

// Schedule puts faults in order, those at a count of acks last, and names the workers
// that join. It refuses a fault whose victim is known not to be running.
func Schedule(faults []Fault, workers int, components []string) ([]Fault, error) {
	faults = slices.Clone(faults)
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Acks, b.Acks), cmp.Compare(a.At, b.At)) })
	var names []string
	for n := 1; n <= workers; n++ {
		names = append(names, WorkerName(n))
	}
	// Times and counts have no order among each other, so each kind is held only against itself.
	endedBy := map[string]Fault{}
	for i, f := range faults {
		ender, ended := endedBy[f.Worker]
		switch {
		case f.Kind == Rebalance:
			faults[i].Worker = ""
		case f.Kind == Join:
			faults[i].Worker = WorkerName(len(names) + 1)
			names = append(names, faults[i].Worker)
		case !slices.Contains(names, f.Worker) && slices.Contains(components, f.Worker):
		case !slices.Contains(names, f.Worker):
			if meant := suggest.Nearest(f.Worker, components); meant != "" {
				return nil, fmt.Errorf("--fault %q: there is no worker or component %q; did you mean %q?", f, f.Worker, meant)
			}
			return nil, fmt.Errorf("--fault %q: there is no worker %q at that time, only %s, and no such component", f, f.Worker, span(names))
		case f.Kind == Restart:
			delete(endedBy, f.Worker)
		case ended && (ender.Acks > 0) == (f.Acks > 0):
			return nil, fmt.Errorf("--fault %q: %s is gone by then, through %s", f, f.Worker, ender)
		case f.Kind == Kill || f.Kind == Leave:
			endedBy[f.Worker] = f
		}
	}
	return faults, nil
}

func span(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return names[0] + " to " + names[len(names)-1]
}
