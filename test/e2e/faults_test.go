package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

// loaded writes the subscription example for three workers, with many messages in
// flight, paced to last at least so many seconds. With one attempt, any outage
// that counted against a message would show.
func (s *sandbox) loaded(seconds int, replacements ...string) (file string, messages int) {
	const rate = 2000
	return s.variant("loaded.yaml", append(replacements,
		"workers: 2", "workers: 3", "max_pending: 1 ", "max_pending: 500 ", "max_attempts: 10", "max_attempts: 1",
		"count: 100", fmt.Sprintf("count: %d, rate: %d", seconds*rate, rate))...), seconds * rate
}

// survives runs with the flags, and wants the run finished and proved, with no
// message given up and every value in the logs of both bolts.
func (s *sandbox) survives(file string, messages int, flags ...string) assertions.Run {
	s.Helper()
	s.worker(append([]string{"up", file, "--out", out}, flags...)...).exits(0).says("The run finished", "PASS")
	run := s.proved("--deny=given-up", "--deny=open-messages", "--deny=aborted")
	if run.Totals.Messages != messages {
		s.Errorf("the spans hold %d messages, want %d", run.Totals.Messages, messages)
	}
	s.wantEveryValue(messages)
	return run
}

func faultFlags(specs ...string) (flags []string) {
	for _, spec := range specs {
		flags = append(flags, "--fault", spec)
	}
	return flags
}

func (s *sandbox) survivesFaults(file string, messages int, specs ...string) assertions.Run {
	s.Helper()
	run := s.survives(file, messages, faultFlags(specs...)...)
	if !slices.Equal(run.Faults, specs) {
		s.Errorf("the verdict lists the faults %q, want %q", run.Faults, specs)
	}
	return run
}

// states returns each worker's state and stop, sorted.
func states(run assertions.Run) (all []string) {
	for _, p := range run.Processes {
		if p.Worker != "launcher" {
			all = append(all, strings.TrimSpace(p.Worker+" "+p.State+" "+p.Stop))
		}
	}
	slices.Sort(all)
	return all
}

func (s *sandbox) wantStates(run assertions.Run, want ...string) {
	s.Helper()
	if got := states(run); !slices.Equal(got, want) {
		s.Errorf("the workers are %q, want %q", got, want)
	}
}

// On three workers w1 assigns the tasks, and w3 has the spout.
func TestTwoDeathsInARow(t *testing.T) {
	s := newSandbox(t)
	file, messages := s.loaded(2)
	run := s.survivesFaults(file, messages, "kill:w3@500ms", "kill:w1@1.5s")
	s.wantStates(run, "w1 lost", "w2 whole finished", "w3 lost")
}

func TestTheOnlyWorkerIsRestarted(t *testing.T) {
	s := newSandbox(t)
	run := s.survives(s.variant("paced.yaml", "count: 100", "count: 100, rate: 100"), 100, "--workers=1", "--fault=restart:w1@600ms")
	s.wantStates(run, "w1 lost", "w1 whole finished")
	if starts := s.logged("started"); len(starts) != 2 {
		t.Errorf("the log holds %d starts, want both", len(starts))
	}
}

func TestFaultOutlastsTheRun(t *testing.T) {
	for _, kind := range []string{"pause", "partition"} {
		t.Run(kind, func(t *testing.T) {
			s := newSandbox(t)
			file, messages := s.loaded(1, "quorum: 0", "quorum: 2")
			run := s.survivesFaults(file, messages, kind+":w3@300ms+1h0m0s")
			// It leaves if it wakes with work in hand.
			if got := states(run); got[2] != "w3 whole finished" {
				s.wantStates(run, "w1 whole finished", "w2 whole finished", "w3 whole left")
			}
		})
	}
}

func TestFaultsThatOverlapAStart(t *testing.T) {
	for name, c := range map[string]struct{ workers, quorum, faults string }{
		"all restart at once":         {"3", "3", "restart:w1@300ms restart:w2@300ms restart:w3@300ms"},
		"newcomers have only a ghost": {"3", "2", "partition:w3@200ms+1h0m0s restart:w1@300ms restart:w2@300ms"},
		"the last leaves, one joins":  {"1", "0", "leave:w1@300ms join@600ms"},
		"a founder is paused":         {"1", "0", "restart:w1@300ms pause:w1@300ms+1h0m0s join@400ms"},
		"the oldest dies at once":     {"3", "0", "kill:w1@0s"},
		"only the youngest is left":   {"4", "0", "kill:w1@0s kill:w2@0s leave:w3@0s"},
		"the oldest sleeps at once":   {"3", "2", "pause:w1@0s+1h0m0s"},
		"a joiner leaves at once":     {"3", "0", "join@300ms leave:w4@300ms"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			file, messages := s.loaded(1, "quorum: 0", "quorum: "+c.quorum)
			run := s.survives(file, messages, append(faultFlags(strings.Fields(c.faults)...), "--workers", c.workers)...)
			if slices.Contains(states(run), "w4 lost") {
				t.Errorf("the workers are %q", states(run))
			}
		})
	}
}

func TestLoneSurvivorDoesNotWaitForGossip(t *testing.T) {
	s := newSandbox(t)
	file, messages := s.loaded(1)
	flags := []string{"--workers=8"}
	for n := 1; n < 8; n++ {
		flags = append(flags, fmt.Sprintf("--fault=kill:w%d@300ms", n))
	}
	s.survives(file, messages, flags...)
	if log, _ := os.ReadFile(s.path(out + "/logs/w8.log")); !strings.Contains(string(log), `"out of reach"`) {
		t.Errorf("it waited for gossip to bury all seven:\n%s", log)
	}
}

func TestWorkerThatWaitsForAQuorumLearnsThatTheOthersFinished(t *testing.T) {
	s := newSandbox(t)
	file := s.variant("quorum.yaml", "quorum: 0", "quorum: 2", "count: 100", "count: 100, rate: 100")
	run := func(name string, flags ...string) *process {
		return s.worker(append([]string{"run", file, "--name", name, "--min-workers=3", "--out", out}, flags...)...)
	}
	w1 := run("w1")
	w2, w3 := run("w2", "--join", w1.address()), run("w3", "--join", w1.address())
	s.awaitTuples("w1")
	w1.signal(syscall.SIGSTOP)
	w2.exits(0)
	w3.exits(0)
	w1.signal(syscall.SIGCONT)
	w1.exits(0)
	s.proved()
	s.wantEveryValue(100)
}

func TestOutageUsesUpNoAttempt(t *testing.T) {
	s := newSandbox(t)
	file, messages := s.loaded(1, "timeout: 5s", "timeout: 600ms")
	if run := s.survivesFaults(file, messages, "pause:w2@300ms+2s"); run.Totals.TimedOut+run.Totals.Abandoned == 0 {
		t.Error("no root was held up by the pause")
	}
}

func TestQuorumThatCannotBeMetAgainAborts(t *testing.T) {
	s := newSandbox(t)
	file, _ := s.loaded(600, "quorum: 0", "quorum: 3")
	s.worker("up", file, "--out", out, "--fault=kill:w2@100ms").exits(3).says("the quorum of 3 cannot be met again with 2 workers", "INCONCLUSIVE")
}

func TestDeathOfEveryWorkerAborts(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", s.endless(), "--out", out, "--fault=kill:w1@300ms", "--fault=kill:w2@300ms").exits(3).says("every worker died")
}

func TestCtrlCEndsTheFaults(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--out", out, "--workers=1", "--fault=pause:w1@200ms+1h", "--fault=kill:w1@2h")
	up.says("Injecting pause").ctrlC()
	up.exits(0).says("The run drained", "Not injected, as the run ended first: kill:w1@2h0m0s")
}

func TestChaosPrintsItsScheduleAsFlags(t *testing.T) {
	s := newSandbox(t)
	first, _, _ := strings.Cut(s.worker("up", subscription, "--chaos", "--seed=7").exits(0).stderr.String(), "\n")
	flags, printed := strings.CutPrefix(first, "Chaos from --seed 7: --fault ")
	if !printed {
		t.Fatalf("the first line is %q", first)
	}
	s.worker(append([]string{"up", subscription, "--fault"}, strings.Fields(flags)...)...).exits(0).says("Not injected, as the run ended first")
}

func TestWrongFaultFlagsStartNothing(t *testing.T) {
	s := newSandbox(t)
	for flags, want := range map[string]string{
		"--fault kil:w2@1s":                    `did you mean "kill"?`,
		"--fault kill:w9@1s":                   `no worker "w9"`,
		"--fault kill:w2@1s --recorder sdk":    "does not write ahead",
		"--fault restart:w2@1s --recorder sdk": "does not write ahead",
		"--chaos --recorder sdk":               "does not write ahead",
		"--chaos --fault join@1s":              "--chaos draws all faults",
		"--key-file=":                          "--key-file must not be empty",
		"--seed 3":                             "without --chaos",
	} {
		s.worker(append([]string{"up", subscription}, strings.Fields(flags)...)...).refuses(want)
	}
	if made := s.contents(); len(made) > 1 {
		t.Errorf("files were made: %v", made)
	}
}

func TestEndlessRunThatIsDrainedJustAfterAKillOwesTheRest(t *testing.T) {
	s := newSandbox(t)
	file := s.write("endless.yaml", `
workers: 3
max_pending: 50
spouts: {source: {use: sequence, parallelism: 3}}
bolts: {store: {use: log, parallelism: 3, with: {delay: 5ms}, inputs: [{from: source}]}}
`)
	s.worker("up", file, "--out", out, "--strict", "--fault=kill:w2@1s", "--duration=1100ms").exits(0).says("owed, 0 lost, 0 open")
	stored := map[int]bool{}
	for _, line := range s.logged("tuple") {
		stored[line.Values[1]] = true
	}
	for task := 1; task <= 3; task++ {
		text, err := os.ReadFile(s.path(fmt.Sprintf("%s/state/task-%d.checkpoint", out, task)))
		s.must(err)
		through, _ := strconv.Atoi(regexp.MustCompile(`through "(\d+)"`).FindStringSubmatch(string(text))[1])
		for n := task; n <= through; n += 3 {
			if !stored[n] {
				t.Fatalf("task %d would resume after %d, and %d was never stored", task, through, n)
			}
		}
	}
}
