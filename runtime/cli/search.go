package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/tracing"
)

const aboutSearch = `Runs the topology on real processes, under one schedule of faults after another. At the
first run that does not pass, it shrinks the schedule, and ends with the command that runs it.

Exit status: 0 every run passed, 1 fail, 2 wrong call, 3 inconclusive or interrupted.`

// searchTries is how often a smaller schedule is run before it is taken to pass.
const searchTries = 3

var errInterrupted = errors.New("the search was interrupted")

// searcher makes the runs of one search.
type searcher struct {
	*launch
	runs, done int
	shrinking  bool
	healthy    time.Duration
	stores     *stores
	// failed is the latest run that did not pass.
	failed  supervisor.Result
	verdict *assertions.Result
}

func (p *program) search(args []string) (status int, err error) {
	s := &searcher{launch: p.newLaunch("search", aboutSearch)}
	s.IntVar(&s.runs, "runs", 50, "how many schedules to try")
	seed := s.Uint64("seed", 0, "the `number` from which schedules are drawn (default: a random one)")
	s.addCommonFlags()
	if err := s.prepare(args); err != nil {
		return 0, err
	}
	if !s.Changed("seed") {
		*seed = rand.Uint64N(1_000_000)
	}
	signals, stop := supervisor.Interrupts()
	defer stop()
	s.config.Signals = signals
	if s.stores, err = setStoresAside(s.file.Expect.Claims()); err != nil {
		return 0, err
	}
	l := s.config.Layout
	say("Searching %s on %s: %s from --seed %d", l.Name, plain.Count(s.config.Workers, "worker"), plain.Count(s.runs, "run"), *seed)
	failure, err := search.Search{
		Shape: &search.Shape{Workers: s.config.Workers, Quorum: l.Quorum, Components: l.ComponentNames()},
		Runs:  s.runs, Seed: *seed, Tries: searchTries, Try: s.try, Shrinking: s.tellOfShrinking,
	}.Run()
	if err = errors.Join(err, s.stores.putBack()); err != nil && failure == nil && !errors.Is(err, errInterrupted) {
		return 0, err
	} else if err != nil {
		complain(err)
	}
	switch {
	case failure != nil:
		return s.show(failure)
	case err != nil:
		fmt.Printf("INCONCLUSIVE: only %d of %s were made, and passed.\n", s.done, plain.Count(s.runs, "run"))
		return assertions.Inconclusive.ExitCode(), nil
	}
	fmt.Printf("PASS: %s passed, from --seed %d.\n", plain.Count(s.runs, "run"), *seed)
	return 0, nil
}

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, printable.Line(fmt.Sprintf(format, args...)))
}

func (s *searcher) prepare(args []string) error {
	unwanted := []string{"no-verify", "recorder", "otlp"}
	for _, name := range unwanted {
		_ = s.MarkHidden(name) // it exists
	}
	s.Lookup("out").Usage = "the `folder` in which to keep the run that failed (default runs)"
	if err := s.launch.prepare(args); err != nil {
		return err
	}
	for _, name := range unwanted {
		if s.Changed(name) {
			return fmt.Errorf("a search verifies each run from its own journals, and takes no --%s", name)
		}
	}
	if s.runs == 0 {
		return errors.New("--runs must be 1 or more")
	}
	host := s.config.Host.(supervisor.Processes)
	host.Mute = true
	s.config.Host, s.config.Quiet = host, true
	return nil
}

func (s *searcher) try(faults []fault.Fault) (outcome search.Outcome, err error) {
	config := s.config
	config.Faults, config.Run = faults, rundir.NewRun(config.Layout.Name)
	if config.Out = rundir.Default(config.Run); s.out != "" {
		config.Out = rundir.Dir(filepath.Join(s.out, config.Run))
	}
	config.Duration = search.Lengthened(config.Duration, faults)
	config.Limit = search.Patience(config.Layout, s.healthy) + config.Duration
	config.Overdue = fmt.Sprintf("it did not end in %s (an endless spout needs --duration)", config.Limit)
	if s.done == 0 {
		say("The first run has no faults. If its spouts never run out, it needs --duration.")
	}
	result, err := supervisor.Run(config)
	if result.Interrupted || len(config.Signals) > 0 {
		err = errInterrupted
	}
	var verdict *assertions.Result
	if err == nil {
		options := s.launch.verdict.brief.options()
		options.Expect = (*assertions.Expectations)(s.file.Expect)
		verdict, err = assertions.Verify([]string{config.Out.Traces()}, options)
	}
	if err = errors.Join(err, s.stores.moveInto(config.Out)); err != nil {
		return outcome, errors.Join(err, os.RemoveAll(string(config.Out)))
	}
	outcome = search.Outcome{Failed: statusOf(verdict.Verdict.ExitCode(), result) != 0, Lasted: result.Lasted, Acked: result.Acked, Overdue: result.Overdue}
	if s.done++; s.done == 1 {
		s.healthy = result.Lasted
	}
	s.tellOfRun(faults, verdict.Verdict, result)
	if outcome.Failed {
		result, s.failed, s.verdict = s.failed, result, verdict
	}
	return outcome, os.RemoveAll(string(result.Dir))
}

func (s *searcher) tellOfRun(faults []fault.Fault, verdict assertions.Verdict, result supervisor.Result) {
	which := fmt.Sprintf("Run %d of %d", s.done, s.runs)
	if s.shrinking {
		which = "  again"
	}
	under := cmp.Or(strings.Join(fault.Specs(faults), " "), "no fault")
	say("%s: %s after %.1fs, under %s", which, verdict, result.Lasted.Seconds(), under)
}

func (s *searcher) tellOfShrinking(faults []fault.Fault) {
	s.shrinking = true
	say("It fails under %s. Trying fewer, and how often that fails:", plain.Count(len(faults), "fault"))
}

// show ends with the command that makes the run again.
func (s *searcher) show(failure *search.Failure) (status int, err error) {
	if err := s.failed.Dir.SaveReport(s.verdict.WriteHTML); err != nil {
		complain(err) // the verdict stands without it
	}
	fmt.Fprintln(os.Stderr)
	if err := writeVerdict(s.verdict); err != nil {
		return 0, err
	}
	fmt.Println()
	if s.failed.Reason == tracing.Aborted {
		fmt.Println(printable.Line("The run was aborted: " + s.failed.Cause))
	}
	fmt.Println(printable.Line(fmt.Sprintf("The run is kept in %s, and its report is %s", s.failed.Dir, s.failed.Dir.Report())))
	fmt.Printf("%s To run it:\n%s\n", failure, printable.Line(s.upCommand(failure.Faults)+asFlags(failure.Faults)))
	return statusOf(s.verdict.Verdict.ExitCode(), s.failed), nil
}

// upCommand has the flags that were given, less the search's own, and the duration that these faults had.
func (s *searcher) upCommand(faults []fault.Fault) string {
	line := shellWord(filepath.Base(os.Args[0])) + " up"
	if path := s.Arg(0); strings.HasPrefix(path, "-") {
		line += " " + shellWord("./"+path)
	} else if path != "" {
		line += " " + shellWord(path)
	}
	s.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case f.Name == "runs" || f.Name == "seed" || f.Name == "out" || f.Name == "duration":
			case f.NoOptDefVal == value:
				line += " --" + f.Name
			default:
				line += " --" + f.Name + "=" + shellWord(value)
			}
		}
	})
	if duration := search.Lengthened(s.config.Duration, faults); duration > 0 {
		line += " --duration=" + duration.String()
	}
	return line
}
