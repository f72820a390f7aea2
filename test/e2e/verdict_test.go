package e2e

import (
	"os"
	"testing"
)

const losing = `max_attempts: 1
spouts: {numbers: {use: sequence, with: {count: 4}}}
bolts: {store: {use: discard, with: {fail_every: 4}, inputs: [{from: numbers}]}}
`

func TestFlagsAndFileSayWhatIsAllowed(t *testing.T) {
	s := newSandbox(t)
	plain, lenient := s.write("plain.yaml", losing), s.write("lenient.yaml", losing+"allow: [nothing-lost, given-up]")
	s.worker("up", plain).exits(1).says("1 lost")
	s.worker("up", plain, "--allow=nothing-lost").exits(0)
	s.worker("up", lenient, "--strict").exits(0)
	s.worker("up", lenient, "--deny=given-up").exits(1).says("given-up")
}

func TestExpectAddsToTheFilesOwn(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", losing+"allow: nothing-lost\nexpect: {count: given_up, equals: 1}")
	more := s.write("more.yaml", "- {values: acks, component: store, field: val, exactly: [1, 2, 3]}")
	up := s.worker("up", file, "--expect", more, "--out", out).exits(0).says("2 expectations")
	if again := s.verify(out+"/traces", "--allow=nothing-lost", "--expect", file, "--expect", more).exits(0); again.stdout.String() != up.stdout.String() {
		t.Errorf("verify says\n%s\nand worker up said\n%s", &again.stdout, &up.stdout)
	}
	s.worker("up", file, "--expect", s.write("unmet.yaml", "- {count: acked, equals: 4}")).exits(1).says("NOT MET")
}

func TestWrongVerdictFlagsCostNoRun(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", losing)
	s.worker("up", file, "--allow=nothing-lsot").refuses(`did you mean "nothing-lost"`)
	s.worker("up", file, "--deny=dropped", "--allow=dropped").refuses("both")
	s.worker("up", file, "--deny=dropped", "--no-verify").refuses("--deny needs a verdict")
	s.worker("up", file, "--expect=none.yaml").refuses("none.yaml")
	s.worker("up", file, "--expect", s.write("e.yaml", "\n- {count: acks, component: stor}")).refuses("e.yaml:2", `"store"`)
	if _, err := os.Stat(s.path("runs")); err == nil {
		t.Error("a run began")
	}
}

func TestStrictSparesWhatInjectedFaultsCaused(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", "spouts: {numbers: {use: sequence, with: {rate: 200}}}\nbolts: {store: {use: discard, inputs: [{from: numbers}]}}")
	up := s.worker("up", file, "--strict", "--out", out, "--fault=kill:w2@100ms").says("Injecting")
	s.awaitAssignment(1, "w1")
	up.drain(0).says("crashed")
	s.verify(out, "--strict", "--excuse-faults").exits(0)
	s.verify(out, "--strict").exits(1)
}
