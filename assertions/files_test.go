package assertions_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

type files map[string][]byte

func (f files) with(others files) files {
	all := maps.Clone(f)
	maps.Copy(all, others)
	return all
}

// verify judges a folder of the files, and returns the report on one line.
func (f files) verify(t *testing.T, opts options) (assertions.Verdict, string) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	result, err := assertions.Verify([]string{folder}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result.Verdict, strings.Join(strings.Fields(asText(t, result)), " ")
}

func asJournal(t *testing.T, spans []*span) (journal []byte) {
	t.Helper()
	for line := range bytes.Lines(spantest.JSON(spans)) {
		traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(line)
		if err != nil {
			t.Fatal(err)
		}
		record, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
		if err != nil {
			t.Fatal(err)
		}
		journal = append(binary.BigEndian.AppendUint32(journal, uint32(len(record))), record...)
	}
	return journal
}

// longScene has a few dozen spans in each process.
func longScene(run string) *scene {
	s := spantest.NewScene()
	for n := range 12 {
		goodTree(s, fmt.Sprint(n), far)
	}
	for _, span := range s.End() {
		span.Run = run
	}
	return s
}

func spansOf(s *scene, p *spantest.Process) []*span {
	return where(s.Spans, func(span *span) bool { return span.Process == p.ID })
}

func zeroed(data []byte, from, to int) []byte {
	data = slices.Clone(data)
	clear(data[from:to])
	return data
}

func TestABlankFileDoesNotVanish(t *testing.T) {
	good, other := files{"a/collector.jsonl": spantest.JSON(longScene("good").Spans)}, longScene("other").Spans
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(spantest.JSON(other)); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	for name, whole := range (files{"b/traces/w7.otlp": asJournal(t, other), "b/spans.jsonl": spantest.JSON(other), "b/spans.jsonl.gz": packed.Bytes()}) {
		n := len(whole)
		harmed := [][]byte{nil, make([]byte, n), whole[:30], zeroed(whole, n/3, n/3+600), append(slices.Clone(whole), make([]byte, 4096)...)}
		for size := 16; size < n; size += 1 + size/2 {
			harmed = append(harmed, zeroed(whole, 0, size), zeroed(whole, n-size, n))
		}
		for i, content := range harmed {
			for _, beside := range []files{good, {}} {
				if verdict, text := beside.with(files{name: content}).verify(t, options{}); verdict != assertions.Inconclusive || !strings.Contains(text, name) {
					t.Fatalf("%s, harm %d, beside %d: %s", name, i, len(beside), text)
				}
			}
		}
	}
}

func TestABlankJournalIsItsProcesss(t *testing.T) {
	s := longScene("run")
	w2 := asJournal(t, spansOf(s, s.W2))
	unstopped := len(asJournal(t, spansOf(s, s.W2)[:s.W2.Seq-1]))
	for want, content := range (files{"is empty": nil, "holds only zeros": zeroed(w2, 0, len(w2)), "ends in zeros": zeroed(w2, unstopped, len(w2))}) {
		// Vouching for a crash does not bring back what the disk lost.
		verdict, text := files{"w1-0.otlp": asJournal(t, spansOf(s, s.W1)), "w2-1.otlp": content}.verify(t, options{Crashed: []string{"w2"}})
		if verdict != assertions.Inconclusive || !strings.Contains(text, "w2-1.otlp "+want) || strings.Contains(text, "without a name") {
			t.Errorf("want %q: %s", want, text)
		}
	}
}

func TestWhatIsNoEvidenceSpoilsNoPass(t *testing.T) {
	s, zeros := longScene("run"), make([]byte, 1000)
	export := spantest.JSON(s.Spans)
	verdict, text := files{
		"traces/w1-0.otlp": append(asJournal(t, spansOf(s, s.W1)), zeros...),
		"traces/w2-1-2026-01-02T15-04-05.000-size.otlp": asJournal(t, spansOf(s, s.W2)), "traces/w2-1.otlp": nil,
		"traces/w1-0.own.otlp": nil, "traces/w3.otlp.new": nil, "traces/w1-0.lock": nil, "traces/.gitkeep": nil,
		"logs/w1.log": zeros, "logs/w2.jsonl": nil, "state/source": zeros, "verdict.json": nil, "stored.txt": nil,
		"spans-2026-01-02T15-04-05.000.jsonl": export, "spans.jsonl": nil,
		"copied.jsonl.1": export, "copied.jsonl": slices.Concat(zeros, export),
	}.verify(t, options{})
	if verdict != assertions.Pass {
		t.Error(text)
	}
}

func TestABlankFileIsNotOfTheRunThatIsAskedFor(t *testing.T) {
	folder := files{"good.jsonl": spantest.JSON(longScene("good").Spans), "blank.jsonl": nil}
	for run, want := range map[string]assertions.Verdict{"good": assertions.Pass, "other": assertions.Inconclusive} {
		if verdict, text := folder.verify(t, options{Run: run}); verdict != want {
			t.Errorf("--run %s: %s", run, text)
		}
	}
}

func TestADeletedRotatedFileIsDiagnosed(t *testing.T) {
	s := longScene("run")
	for stem, spans := range map[string][]*span{"w2-1": spansOf(s, s.W2), "collector": s.Spans} {
		for _, parts := range []int{2, 4} {
			set := files{}
			for n := range parts {
				name := fmt.Sprintf("%s-2026-01-02T15-04-0%d.000-size.otlp", stem, n)
				if n == parts-1 {
					name = stem + ".otlp"
				}
				set[name] = asJournal(t, spans[n*len(spans)/parts:(n+1)*len(spans)/parts])
			}
			for deleted := range set {
				rest := maps.Clone(set)
				if delete(rest, deleted); stem != "collector" {
					rest["w1-0.otlp"] = asJournal(t, spansOf(s, s.W1))
				}
				if verdict, text := rest.verify(t, options{}); verdict != assertions.Inconclusive || !strings.Contains(text, "rotated") || !strings.Contains(text, "deleted") {
					t.Errorf("without %s of %d: %s", deleted, parts, text)
				}
			}
		}
	}
}

// The page's scripts, like users' own, take every list for an array.
func TestARunWithoutSpansHasNoNullInItsJSON(t *testing.T) {
	if text := asJSON(t, verify(t, nil, options{})); strings.Contains(text, "null") {
		t.Error(text)
	}
}
