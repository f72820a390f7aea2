package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/record"
)

const keep = "--keep=1MB"

// steady writes about half a megabyte of spans a second, for ever.
func (s *sandbox) steady() string {
	return s.write("steady.yaml", `name: steady
timeout: 5s
spouts: {source: {use: sequence, with: {rate: 600}}}
bolts: {sink: {use: discard, parallelism: 2, inputs: [{from: source, grouping: fields, fields: [val]}]}}
`)
}

func (s *sandbox) deleted() int {
	r, err := record.Read(s.path(out))
	if err != nil {
		return 0
	}
	return r.Spans()
}

// awaitDeletion waits for more spans to go than are kept for the report's trees.
func (s *sandbox) awaitDeletion() {
	s.Helper()
	s.await("a deletion", func() bool { return s.deleted() > 10_000 })
}

func (s *sandbox) traces(pattern string) []string {
	files, _ := filepath.Glob(s.path(out + "/traces/" + pattern)) // the patterns are valid
	return files
}

func (s *sandbox) edit(path string, change func(string) string) {
	s.Helper()
	text, err := os.ReadFile(path)
	s.must(err)
	if change(string(text)) == string(text) {
		s.Fatalf("%s stays the same", path)
	}
	s.must(os.WriteFile(path, []byte(change(string(text))), 0o600))
}

// unwrapped is the command's output as one line.
func (p *process) unwrapped() string {
	return strings.Join(strings.Fields(p.stdout.String()+p.stderr.String()), " ")
}

func (p *process) wrote(texts ...string) {
	p.s.Helper()
	for _, text := range texts {
		if !strings.Contains(p.unwrapped(), text) {
			p.s.Errorf("%s never said %q", p.cmd, text)
		}
	}
}

func (s *sandbox) resultOf(status int, args ...string) assertions.Run {
	s.Helper()
	var result assertions.Result
	s.must(json.Unmarshal([]byte(s.verify(append(args, "--format=json")...).exits(status).stdout.String()), &result))
	return result.Runs[0]
}

func TestTrimmedFolderPassesOnlyWithItsRecord(t *testing.T) {
	s := newSandbox(t)
	other := s.worker("up", s.steady(), "--out=other", "--keep=100KB")
	up := s.worker("up", s.steady(), "--out", out, keep, "--fault=restart:w2@200acks")
	s.await("a second start of w2", func() bool { return len(s.events("w2", "started")) == 2 })
	s.await("the dead process's journal to go", func() bool { return len(s.traces(s.events("w2", "started")[0].Process+"*")) == 0 })
	s.await("another record", func() bool { _, err := record.Read(s.path("other")); return err == nil })
	other.drain(0)
	s.awaitDeletion()
	up.drain(0).says("PASS", "run-record.json stands in")

	for _, path := range []string{out, out + "/traces"} {
		verify := s.verify(path, "--html=page.html").exits(0)
		verify.wrote("Judged here: the remaining", "Taken from the run's record", "deleted spans, that is the word of the run's record")
		if _, proof, _ := strings.Cut(up.stdout.String(), "\nRun "); !strings.Contains(verify.stdout.String(), proof[:strings.Index(proof, "\nPASS")]) {
			t.Error("verify does not tell what worker up did")
		}
	}
	s.verify(out, "--format=junit").exits(0).wrote(`name="record"`, "Taken from the run")
	if !strings.Contains(s.contents()[s.path("page.html")], "Taken from the run") {
		t.Error("the page does not tell of the record")
	}
	if run := s.resultOf(0, out); !run.Record.Vouches || run.Record.SpansHere+run.Record.SpansDeleted != run.Spans {
		t.Errorf("of %d spans, got %+v", run.Spans, run.Record)
	}
	s.verify(".").exits(0).wrote("PASS over 2 runs")
	s.verify(out, "--deny=starved").exits(3).wrote("cannot answer these options for starved")
	s.verify(out, "--strict", "--excuse-faults", "--allow=moved-state").exits(3).wrote("cannot answer these options")
	s.verify(out, "--expect", s.write("e.yaml", "[{count: acked}]")).exits(3).wrote("cannot answer expectations")
	s.verify(out, "--deny=moved-state").exits(1).wrote("by themselves show that the run broke moved-state")
	s.verify("convert", out+"/traces/kept.pb").exits(0).wrote("resourceSpans")

	for name, c := range map[string]struct {
		spoil func(c *sandbox, recordFile, journal string)
		says  string
	}{
		"no record": {func(c *sandbox, r, _ string) { c.must(os.Remove(r)) }, "is missing"},
		"no sign of trimming": {func(c *sandbox, r, _ string) {
			c.must(os.Remove(r))
			c.must(os.Remove(c.traces("kept.pb")[0]))
		}, "its start is missing"},
		"an empty record": {func(c *sandbox, r, _ string) { c.must(os.Truncate(r, 0)) }, "is damaged"},
		"a cut record":    {func(c *sandbox, r, _ string) { c.must(os.Truncate(r, 2000)) }, "is damaged"},
		"an edited record": {func(c *sandbox, r, _ string) {
			c.edit(r, strings.NewReplacer(`"strict":false`, `"strict":true`).Replace)
		}, "is damaged"},
		"a newer record": {func(c *sandbox, r, _ string) {
			c.edit(r, strings.NewReplacer(`{"version":1`, `{"version":2`).Replace)
		}, "needs a newer verify"},
		"another run's record": {func(c *sandbox, r, _ string) {
			c.edit(r, func(string) string { return s.contents()[s.path("other/"+record.Name)] })
		}, "is that of another run"},
		"a file less":   {func(c *sandbox, _, j string) { c.must(os.Remove(j)) }, "is gone"},
		"no kept spans": {func(c *sandbox, _, _ string) { c.must(os.Remove(c.traces("kept.pb")[0])) }, "kept.pb is gone"},
		"a cut file": {func(c *sandbox, _, j string) {
			c.edit(j, func(text string) string { return text[:len(text)-1] })
		}, "has changed"},
		"an altered file": {func(c *sandbox, _, j string) { c.edit(j, strings.NewReplacer("sink", "sank").Replace) }, "has changed"},
		"a file more": {func(c *sandbox, _, _ string) {
			mixed, _ := filepath.Glob(s.path("other/traces/launcher-*.otlp"))
			c.must(os.Link(mixed[0], c.path(out+"/traces/"+filepath.Base(mixed[0]))))
		}, "was added"},
	} {
		t.Run(name, func(t *testing.T) {
			copied := newLoneSandbox(t)
			copied.must(os.CopyFS(copied.path(out), os.DirFS(s.path(out))))
			c.spoil(copied, copied.path(out+"/"+record.Name), copied.rotatedFiles("w1")[0])
			copied.verify(out).exits(3).wrote("INCONCLUSIVE", c.says)
		})
	}
}

func TestRecordOfAKilledLauncherNeverPasses(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.steady(), "--out", out, keep)
	s.awaitDeletion()
	up.signal(syscall.SIGKILL)
	up.exits(-1)
	s.verify(out, "--allow=nothing-open").exits(3).wrote("record was not finished")
}

func TestFindingKeepsItsTreeThroughTrimming(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.steady(), "--out", out, "--keep=300KB", compress, "--bug=duplicate").says("broke no-duplicate")
	s.awaitDeletion()
	up.drain(1)
	run := s.resultOf(1, out)
	rule := run.Rules[slices.IndexFunc(run.Rules, func(r assertions.Rule) bool { return r.ID == "no-duplicate" })]
	if !run.Record.Vouches || !slices.Contains(run.Record.BrokenHere, rule.ID) {
		t.Errorf("got %+v", run.Record)
	}
	kept := out + "/traces/kept.pb"
	s.verify("tree", "--trace", rule.Findings[0].TraceID, kept).exits(0).wrote("source", "sink")
	s.verify("convert", kept).exits(0).wrote(rule.Findings[0].SpanIDs...)
	s.must(os.Remove(s.path(out + "/" + record.Name)))
	s.verify(out).exits(1).wrote("of the rule no-duplicate", "is missing")
}

func TestRecordAnswersLooserOptionsOnly(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", `max_attempts: 1
timeout: 5s
spouts: {source: {use: sequence, with: {rate: 600}}}
bolts: {sink: {use: discard, with: {fail_every: 500}, inputs: [{from: source}]}}
`)
	up := s.worker("up", file, "--out", out, keep, "--strict", "--allow=nothing-lost")
	s.awaitDeletion()
	up.drain(1).says("denied warning given-up")
	s.verify(out, "--allow=nothing-lost").exits(0)
	s.verify(out, "--allow=nothing-lost", "--strict").exits(1)
	verify := s.verify(out)
	s.await("a verdict", verify.exited)
	if verify.wrote("cannot answer these options for nothing-lost"); verify.cmd.ProcessState.Success() {
		t.Error("lost messages pass")
	}
}

func TestKeepOutlivesATornJournal(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.steady(), "--out", out, "--keep=3MB")
	s.awaitDeletion()
	// The launcher is held, so that the frame is torn before the journal is reaped.
	w2, journal := up.child("w2"), s.path(out+"/traces/"+s.awaitEvent("w2", "started").Process+".otlp")
	up.signal(syscall.SIGSTOP)
	s.must(w2.Kill())
	s.await("the death of w2", func() bool { return up.childWith("--name=w2") == nil })
	file, err := os.OpenFile(journal, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	s.must(err)
	_, err = file.WriteString("\x00\x00")
	s.must(errors.Join(err, file.Close()))
	up.signal(syscall.SIGCONT)
	s.awaitAssignment(1, "w1")
	up.drain(0).says("PASS")
	s.verify(out).exits(0)
}

func TestKeepWaitsForShipping(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(holds)
	up := s.worker("up", s.steady(), "--out", out, "--keep=500KB", r.flag, "--fault=restart:w2@200acks").says("over --keep 500 kB: its oldest spans are not shipped yet")
	if s.deleted() > 0 {
		t.Error("unshipped spans were deleted")
	}
	r.recover()
	s.await("the dead process's journal to go", func() bool { return len(s.traces(s.events("w2", "started")[0].Process+"*")) == 0 })
	s.awaitDeletion()
	up.drain(0)
	r.wantAll(s.proved())
}

func TestNothingIsDeletedWithoutKeep(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.steady(), "--out", out, rotate, "--fault=restart:w2@200acks").says(" done, 0 lost, ")
	up.drain(0)
	if run := s.proved(); run.Record != nil || len(s.traces("kept.pb")) > 0 || s.deleted() > 0 {
		t.Errorf("got the record %+v", run.Record)
	}
}
