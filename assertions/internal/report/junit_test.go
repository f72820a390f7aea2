package report_test

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/internal/spantest"
)

func parseJUnit(t *testing.T, text string) (all report.JUnitSuites) {
	t.Helper()
	if err := xml.Unmarshal([]byte(text), &all); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return all
}

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	for name, c := range map[string]struct {
		play             func(*spantest.Scene)
		failures, errors int
		want             string
	}{
		"pass":      {func(*spantest.Scene) {}, 0, 0, `<testcase name="no-loss" classname="scene.rules"></testcase>`},
		"account":   {func(*spantest.Scene) {}, 0, 0, "<properties>\n      <property name=\"account\" value=\"1 message done, 0 lost, 0 open."},
		"idle":      {func(*spantest.Scene) {}, 0, 0, `<skipped message="not checked: no copy was dropped">`},
		"violation": {func(s *spantest.Scene) { ackTwice(s, "1") }, 1, 0, "3. task 3 (middle) on w2 then also acked"},
		"denied":    {func(s *spantest.Scene) { s.W1.Error(spantest.Near) }, 1, 0, `name="task-errors" classname="scene.warnings"`},
		"a gap":     {func(s *spantest.Scene) { s.W2.Seq++ }, 0, 22, "Remedy: "},
		"unknown":   {func(s *spantest.Scene) { s.W1.Emit(spantest.Spout, spantest.Far); s.Kill(s.W2) }, 0, 2, "This is not proved"},
	} {
		s := spantest.NewScene()
		c.play(s)
		text := render(t, report.JUnit, s, assertions.Options{Deny: []string{"task-errors"}})
		all := parseJUnit(t, text)
		if all.Failures != c.failures || all.Errors != c.errors || all.Tests != len(all.Suites[0].Cases) || !strings.Contains(text, c.want) {
			t.Errorf("%s: got\n%s", name, text)
		}
	}
}

func TestJUnitKeepsTextFromTracesAsText(t *testing.T) {
	const nasty = "]]></failure>&#xA;\x00\x1b\uffff\n"
	s := spantest.NewScene(`"scene"`, `"<\u0000>"`)
	s.W2.Start.Set("worker", nasty)
	ackTwice(s, nasty)
	var told string
	for _, c := range parseJUnit(t, render(t, report.JUnit, s, assertions.Options{})).Suites[0].Cases {
		if c.Failure != nil {
			told += c.Failure.Text
		}
	}
	if !strings.Contains(told, `on ]]></failure>&#xA;\x00\x1b\uffff\n`) {
		t.Errorf("got %q", told)
	}
}

func TestExpectationsBearOnTheVerdictsReason(t *testing.T) {
	for verdict, c := range map[assertions.Verdict]struct {
		run         assertions.Verdict
		text, junit string
	}{
		assertions.Pass:    {assertions.Pass, "0 rules and 1 expectation", `failures="0" errors="0"`},
		assertions.Fail:    {assertions.Fail, "FAIL: the run did not meet 1 expectation.", `failures="1" errors="0"`},
		assertions.Unknown: {assertions.Inconclusive, "cannot decide 1 expectation.", `failures="0" errors="1"`},
	} {
		result := &assertions.Result{Runs: []assertions.Run{{
			Verdict: c.run, Expectations: []assertions.Expectation{{Name: "replayed", Claim: "replays: 1", Found: "2", Verdict: verdict}},
		}}}
		var text, junit strings.Builder
		if err := errors.Join(result.WriteText(&text), result.WriteJUnit(&junit)); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(text.String(), c.text) || !strings.Contains(text.String(), "replayed (replays: 1): 2") || !strings.Contains(junit.String(), c.junit) {
			t.Errorf("%s: got\n%s\n%s", verdict, &text, &junit)
		}
	}
}

func TestJUnitNamesStayTheSameFromRunToRun(t *testing.T) {
	var junit strings.Builder
	result := &assertions.Result{Runs: []assertions.Run{{ID: "monday", Topology: "orders"}, {ID: "tuesday", Topology: "orders"}}}
	if err := result.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	suites := parseJUnit(t, junit.String()).Suites
	if suites[0].Name != "orders" || suites[1].Name != "orders (2)" || suites[1].Cases[0].Class != "orders (2).evidence" || !strings.Contains(junit.String(), `name="run" value="monday"`) {
		t.Errorf("got\n%s", &junit)
	}
}
