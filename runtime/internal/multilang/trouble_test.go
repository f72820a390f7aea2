package multilang_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

func mustRecord(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("recorded %q, want %q", got, want)
	}
}

func (e ended) errors() []string {
	return e.Recorded(contract.OpError, contract.AttrOutcome, contract.AttrReason)
}

func TestAnExceptionIsOneErrorWithItsWholeMessage(t *testing.T) {
	for script, want := range map[string]struct {
		error string
		fails []string
	}{
		"raises and dies":  {"restarted|" + exception + "\nThen the child process ended (exit status 1)", []string{"|" + exception}},
		"raises and stays": {"continued|" + exception, []string{"|" + exception}},
		"loses a thread":   {"continued|ValueError: no price", nil},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, into(script, 1, "timeout: 2s", ""))
			mustRecord(t, result.errors(), want.error)
			// The replay may be queued for a child that is dying, but is not handed to it.
			mustRecord(t, result.Recorded(contract.OpFail, contract.AttrOutcome, contract.AttrReason), want.fails...)
			mustHold(t, result.childLog, "b.py")
		})
	}
}

func TestSilentChildsDebtIsNamed(t *testing.T) {
	const patience = "with: {topology.subprocess.timeout.secs: 2}"
	for debt, source := range map[string]string{
		"a heartbeat": strings.Replace(into("never syncs", 2, "on_error: stop", patience), "count: 2", "count: 2, rate: 0.01", 1),
		`the command "next", which calls for a sync,`: "on_error: stop\nspouts: {child: {command: <stays in next>, fields: [v], " + patience + "}}",
	} {
		t.Run(debt, func(t *testing.T) {
			t.Parallel()
			mustHold(t, run(t, source).errors()[0], "|"+debt+" went unanswered")
		})
	}
}

func TestSpoutThatStaysInNextIsNamedWhenTheRunAborts(t *testing.T) {
	t.Parallel()
	cluster := clustertest.Start(t, parse(t, `
spouts: {child: {command: <stays in next>, fields: [v]}}
bolts: {sink: {use: discard, inputs: [{from: child}]}}
`), 2, func(c *engine.Config) { c.DrainTime = 2500 * time.Millisecond })
	clustertest.Await(t, "the acks", func() bool { return cluster.Progress().Acked == 3 })
	cluster.Workers[1].Drain()
	result := ended{Result: cluster.Wait()}
	mustHold(t, strings.Join(result.errors(), "\n"), "continued|stuck in next for ", "with 3 outcomes that it has not heard")
	mustHold(t, result.Outcomes[1].Cause, "child task 1 on w1 was stuck in next")
}

func TestStraysAreRecordedUpToALimit(t *testing.T) {
	for script, want := range map[string]struct{ op, reason string }{
		"acks heartbeats": {contract.OpStrayAnswer, "the child process acked a heartbeat"},
		"wrong id":        {contract.OpStrayAnswer, `the child process failed the id "42", which it was never given`},
		"wrong anchor":    {contract.OpStrayAnchor, `the child process anchored an emit to the id "42", which it was never given`},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, into(script, 150, "", ""))
			mustRecord(t, result.Recorded(want.op, contract.AttrReason), slices.Repeat([]string{want.reason}, 100)...)
		})
	}
}
