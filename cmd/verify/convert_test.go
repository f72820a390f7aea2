package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

const twoZipkinTraces = `[{"traceId":"ab","id":"1","name":"first"},{"traceId":"cd","id":"2","name":"second"}]`

func runOn(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, complaints strings.Builder
	status = run(args, strings.NewReader(stdin), &out, &complaints)
	return status, out.String(), complaints.String()
}

func TestAConvertedRunStillPasses(t *testing.T) {
	for _, form := range []string{"otlp-json", "otlp-proto"} {
		_, converted, _ := runOn(string(spantest.JSON(spantest.NewScene().End())), "convert", "--to", form, "-")
		if status, stdout, stderr := runOn(converted, "-"); status != 0 {
			t.Errorf("%s: status %d\n%s%s", form, status, stdout, stderr)
		}
	}
}

func TestConvertPicksATrace(t *testing.T) {
	status, stdout, _ := runOn(twoZipkinTraces, "convert", "--trace", "00CD", "-")
	if status != 0 || !strings.Contains(stdout, "second") || strings.Contains(stdout, "first") {
		t.Errorf("status %d: %s", status, stdout)
	}
}

func TestConvertRefusesAWrongCall(t *testing.T) {
	for args, want := range map[string]string{
		"":                 "convert --help",
		"--to otlp-jsno -": `did you mean "otlp-json"?`,
		"--trace xyz -":    "not a trace id",
		"--trace ef -":     "found 2 spans, but none of the trace",
	} {
		if status, stdout, stderr := runOn(twoZipkinTraces, strings.Fields("convert "+args)...); status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, stdout %q, stderr %q", args, status, stdout, stderr)
		}
	}
}

func TestConvertDoesNotReadItsOwnOutput(t *testing.T) {
	folder := t.TempDir()
	out, err := os.Create(filepath.Join(folder, "all.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	status := run([]string{"convert", folder}, nil, out, &stderr)
	if err := out.Close(); err != nil || status != 2 || !strings.Contains(stderr.String(), "both the output and an input") {
		t.Errorf("status %d, stderr %q, error %v", status, &stderr, err)
	}
}
