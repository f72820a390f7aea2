// Command bench measures stormproof beside what it is compared with. The two
// sides of each pair take turns, round after round, so that a busy machine slows
// them alike. It runs on Linux, in the repository's root; docs/performance.md has
// the method and the figures.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// bench is one call of the command.
type bench struct {
	ctx     context.Context
	scratch string
	table   table

	workloads    []string
	workers      []int
	warmUp       time.Duration
	withoutStorm bool
}

type part struct {
	name  string
	round func(*bench) error
}

var parts = []part{
	{"engines", (*bench).engines},
	{"python", (*bench).python},
	{"storm-recorder", (*bench).stormRecorder},
	{"recording", (*bench).recording},
	{"state", (*bench).state},
	{"idle", (*bench).idle},
	{"verify", (*bench).verifying},
	{"live", (*bench).live},
	{"scale", (*bench).scaling},
}

func main() {
	var err error
	if len(os.Args) > 2 && os.Args[1] == decodeCommand {
		err = decodeWithPdata(os.Args[2:])
	} else {
		err = measure()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measure() (err error) {
	var b bench
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := pflag.StringSlice("only", names, "the parts to run")
	rounds := pflag.Int("rounds", 3, "how often each pair is run")
	pflag.StringSliceVar(&b.workloads, "workloads", []string{"subscription", "wordcount", "join"}, "files in bench/workloads, for engines")
	pflag.IntSliceVar(&b.workers, "workers", []int{1, 2, 4}, "numbers of workers, for engines")
	pflag.DurationVar(&b.warmUp, "warm-up", 12*time.Second, "how long Storm runs before it is measured, for each worker and at least twice")
	pflag.BoolVar(&b.withoutStorm, "without-storm", false, "compare engines with our runtime under --recorder sdk, which needs no Java")
	pflag.Parse()
	for _, name := range append(pflag.Args(), *only...) {
		if !slices.Contains(names, name) || pflag.NArg() > 0 {
			return fmt.Errorf("cannot run %q; --only takes %s", name, strings.Join(names, ", "))
		}
	}
	for _, name := range b.workloads {
		if _, err := os.Stat(workloadFile(name)); err != nil {
			return fmt.Errorf("%w; run this in the repository's root", err)
		}
	}

	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.scratch, err = os.MkdirTemp("", "stormproof-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch), b.table.print(os.Stdout)) }()
	if _, err := b.run(nil, "go", "build", "-buildvcs=false", "-o", b.scratch, "./bench/worker", "./cmd/verify"); err != nil {
		return err
	}
	for _, p := range parts {
		for round := 1; round <= *rounds && slices.Contains(*only, p.name); round++ {
			fmt.Fprintf(os.Stderr, "%s, round %d of %d\n", p.name, round, *rounds)
			if err := p.round(&b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) path(name ...string) string { return filepath.Join(b.scratch, filepath.Join(name...)) }
