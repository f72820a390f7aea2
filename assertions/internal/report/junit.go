package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Account []junitProperty `xml:"properties>property"`
	Cases   []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// A junitCase that is undecided has an Error, since CI systems show a skipped one as green.
type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a result for CI: a suite for each run, with its account, and a
// case for its evidence and for each rule, denied warning and expectation.
func JUnit(w io.Writer, r *Result) error {
	all := junitSuites{Name: "verify"}
	// CI systems match suites by name from one build to the next, so a name never holds the run's id.
	seen := map[string]int{}
	for _, run := range r.Runs {
		name := printable.Line(cmp.Or(run.Topology, "run"))
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprintf(" (%d)", seen[name])
		}
		suite := junitSuite{Name: name, Account: append(properties(run.Account), junitProperty{"run", printable.Line(run.ID)}), Cases: cases(run, name)}
		if run.Record != nil {
			suite.Account = append(suite.Account, junitProperty{"record", printable.Line(run.Record.Text)})
		}
		for _, c := range suite.Cases {
			suite.count(c)
			all.count(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	// Only a note's text has line breaks, and they read better as they are.
	_, err = io.WriteString(w, xml.Header+strings.ReplaceAll(string(encoded), "&#xA;", "\n")+"\n")
	return err
}

func properties(a Account) []junitProperty {
	list := []junitProperty{
		{"account", printable.Line(a.Text)}, {"done", strconv.Itoa(a.Done)}, {"rejected", strconv.Itoa(a.Rejected)},
		{"owed", strconv.Itoa(a.Owed)}, {"lost", strconv.Itoa(a.Lost)}, {"open", strconv.Itoa(a.Open)},
	}
	for _, repeat := range a.Repeats {
		list = append(list, junitProperty{"repeats." + printable.Line(repeat.Bolt), repeat.figure()})
	}
	return list
}

func (n *junitCounts) count(c junitCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func cases(run Run, suite string) (list []junitCase) {
	add := func(group, name string, verdict Verdict, message, text string) {
		c := junitCase{Name: printable.Line(name), Class: suite + "." + group}
		switch note := (&junitNote{printable.Line(message), text}); verdict {
		case Pass:
		case Fail:
			c.Failure = note
		case NotChecked:
			c.Skipped = note
		default:
			c.Error = note
		}
		list = append(list, c)
	}
	addRules := func(ofAccount bool) {
		for _, rule := range run.Rules {
			if (rule.ID == "nothing-lost" || rule.ID == "nothing-open") == ofAccount {
				add("rules", rule.ID, rule.Verdict, ruleMessage(rule), stories(rule.Findings))
			}
		}
	}
	// Few CI systems show properties, so the first case has the account too.
	if addRules(true); len(list) > 0 {
		list[0].Output = printable.Line(run.Account.Text)
	}
	verdict, text := evidenceCase(run)
	add("evidence", "complete", verdict, "inconclusive: evidence is missing", text)
	if run.Record != nil {
		list[len(list)-1].Output = printable.Line(run.Record.Text)
	}
	addRules(false)
	for _, w := range run.Warnings {
		if w.Denied {
			add("warnings", w.ID, Fail, plain.Count(w.Count, w.Unit)+": "+w.Meaning, stories(w.Findings))
		}
	}
	for _, e := range run.Expectations {
		var p page
		p.culprits("", run, e)
		add("expectations", e.Name, e.Verdict, expectationText(e), p.String())
	}
	return list
}

func evidenceCase(run Run) (_ Verdict, text string) {
	if len(run.Missing) == 0 {
		return Pass, ""
	}
	var p page
	p.missing(run)
	p.hints(run)
	return Inconclusive, p.String()
}

func ruleMessage(rule Rule) string {
	switch rule.Verdict {
	case Fail:
		return fmt.Sprintf("%s. The rule: %s", plain.Count(rule.Violations, "violation"), rules.Find(rule.ID).Meaning)
	case Unknown:
		return "inconclusive: cannot be decided, since " + rule.Why
	}
	return "not checked: " + rule.Why
}

func stories(findings []Finding) string {
	var p page
	for _, f := range findings {
		p.WriteByte('\n')
		if p.finding("", f); f.Doubt != "" {
			p.line("This is not proved: %s.", f.Doubt)
		}
	}
	return p.String()
}
