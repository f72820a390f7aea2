//go:build ci

package assertions_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/export/otlp"
)

const sharedExports = "../../shared/exports"

func exportsIn(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(sharedExports, folder, "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no exports in %s/%s: %v", sharedExports, folder, err)
	}
	return paths
}

// converted returns the export at path in both of OTLP's encodings, and checks that pdata finds as many spans in each.
func converted(t *testing.T, path string) (json, proto []byte, spans int) {
	t.Helper()
	var counts [2]int
	to := func(out *[]byte, count *int, reader ptrace.Unmarshaler) func([]byte, int) error {
		return func(batch []byte, _ int) error {
			traces, err := reader.UnmarshalTraces(batch)
			if err == nil {
				*out, *count = append(*out, batch...), *count+traces.SpanCount()
			}
			return err
		}
	}
	for _, writer := range []*otlp.Writer{
		otlp.NewJSONWriter(to(&json, &counts[0], &ptrace.JSONUnmarshaler{})),
		otlp.NewProtoWriter(to(&proto, &counts[1], &ptrace.ProtoUnmarshaler{})),
	} {
		if notes, err := writer.Copy([]string{path}, nil, ""); err != nil || len(notes) > 0 {
			t.Fatalf("%s: notes %q, error %v", path, notes, err)
		}
	}
	if counts[0] != counts[1] {
		t.Errorf("%s: %d spans as JSON, and %d as protobuf", path, counts[0], counts[1])
	}
	return json, proto, counts[0]
}

func TestEveryCapturedFormGivesTheSameVerdict(t *testing.T) {
	for folder, whole := range map[string]struct {
		verdict assertions.Verdict
		spans   int
	}{"captured/good": {assertions.Pass, 90}, "captured/bad": {assertions.Fail, 99}} {
		// The folder itself holds each span in every form, and must count it once.
		for _, path := range append(exportsIn(t, folder), filepath.Join(sharedExports, folder)) {
			partial := strings.Contains(path, "cut-by-limit") || strings.Contains(path, "ui-download")
			json, proto, _ := converted(t, path)
			for how, stdin := range map[string][]byte{"as it is": nil, "as JSON": json, "as protobuf": proto} {
				source := "-"
				if stdin == nil {
					source = path
				}
				result, err := assertions.Verify([]string{source}, assertions.Options{Stdin: bytes.NewReader(stdin)})
				switch {
				case err != nil:
					t.Errorf("%s %s: %v", path, how, err)
				case partial && result.Verdict != assertions.Inconclusive,
					!partial && (result.Verdict != whole.verdict || len(result.Runs) != 1 || result.Runs[0].Spans != whole.spans):
					t.Errorf("%s %s: %s with %d spans", path, how, result.Verdict, result.Runs[0].Spans)
				case !partial:
					for _, rule := range result.Runs[0].Rules {
						if broken := whole.verdict == assertions.Fail && rule.ID == "sound-ack"; broken != (rule.Violations > 0) {
							t.Errorf("%s %s: %s has %d violations", path, how, rule.ID, rule.Violations)
						}
					}
				}
			}
		}
	}
}

func TestEveryPublicExportConverts(t *testing.T) {
	sources, err := os.ReadFile(filepath.Join(sharedExports, "public", "SOURCES.md"))
	if err != nil {
		t.Fatal(err)
	}
	stated := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` .*\\| (\\d+) \\| \\d+ \\| \\d+ \\|$").FindAllStringSubmatch(string(sources), -1) {
		stated[row[1]] = row[2]
	}
	for _, path := range exportsIn(t, "public") {
		if filepath.Ext(path) == ".md" {
			continue
		}
		if _, _, spans := converted(t, path); strconv.Itoa(spans) != stated[filepath.Base(path)] {
			t.Errorf("%s: %d spans, want %q", path, spans, stated[filepath.Base(path)])
		}
	}
}
