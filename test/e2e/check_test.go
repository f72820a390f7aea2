package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCheckPrintsWhatIsDocumentedAndWritesNothing(t *testing.T) {
	s := newSandbox(t)
	printed := s.worker("check", filepath.Join(repository, "examples", "wordcount.yaml")).exits(0).says("is valid").stdout.String()
	page, err := os.ReadFile(filepath.Join(repository, "docs", "worker.md"))
	s.must(err)
	if !strings.Contains(string(page), printed) {
		t.Errorf("docs/worker.md does not show\n%s", printed)
	}
	if entries, err := os.ReadDir(s.dir); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
	s.worker("check", subscription, "--workers", "0").refuses("from 1 to 256")
	s.worker("check", s.variant("wrong.yaml", "count: 100", "cuont: 100")).refuses("wrong.yaml:", "cuont")
}

func TestCheckForetellsThePlacement(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", "spouts: {s: {use: sequence, with: {count: 3}}}\nbolts: {b: {use: discard, parallelism: 3, inputs: {from: s}}}")
	s.worker("check", file).exits(0).says("w1      b 1 3\n", "w2      b 2, s 4\n")
	s.worker("up", file, "--out", out).exits(0)
	var claims string
	for task, worker := range map[int]string{1: "w1", 2: "w2", 3: "w1"} {
		claims += fmt.Sprintf("- {count: transfers, task: %d, worker: %s}\n", task, worker)
	}
	s.verify("--expect", s.write("expect.yaml", claims), out).exits(0)
}

func TestNamesStayTextInADiagram(t *testing.T) {
	s := newSandbox(t)
	file := s.write("t.yaml", `spouts: {'"]) <b>end': {use: sequence, streams: {'%%{x}|': ['#1;', é]}}}
bolts: {end: {use: discard, inputs: {from: '"]) <b>end', stream: '%%{x}|', grouping: fields, fields: ['#1;', é]}}}`)
	chart := s.worker("check", file, "--mermaid").exits(0).stdout.String()
	want := "flowchart LR\n  c1([\"_b_end ×1\"])\n  c2[\"end ×1\"]\n  c1 -->|\"fields by _1_, é on _x_\"| c2\n"
	if got := regexp.MustCompile(`(#\d+;)+`).ReplaceAllString(chart, "_"); got != want {
		t.Errorf("got\n%s", chart)
	}
}
