//go:build ci

package assertions_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

// shared lies beside the repository.
var shared = filepath.Join("..", "..", "shared")

func verifyShared(t *testing.T, file string, opts options) *assertions.Result {
	t.Helper()
	result, err := assertions.Verify([]string{filepath.Join(shared, file)}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestConformance(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(shared, "conformance", "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		File, Violates  string
		Verdict         assertions.Verdict
		Flags, Warnings []string
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range cases {
		t.Run(c.File, func(t *testing.T) {
			if strings.HasSuffix(c.File, "/no-digest.jsonl") || strings.HasSuffix(c.File, "/no-receipt.jsonl") {
				c.Verdict, c.Violates = assertions.Inconclusive, "" // the cases are of version 1, in which an absent attribute was a violation
			}
			opts := options{Allow: ofTheAccount}
			for flag := range slices.Chunk(c.Flags, 2) {
				if flag[0] != "--crashed" {
					t.Fatalf("this test does not know the flag %s", flag[0])
				}
				opts.Crashed = append(opts.Crashed, flag[1])
			}
			result := verifyShared(t, filepath.Join("conformance", c.File), opts)
			words := strings.Fields(gist(result))
			warned := !slices.ContainsFunc(c.Warnings, func(id string) bool { return !slices.Contains(words, "~"+id) })
			if result.Verdict != c.Verdict || c.Violates != "" && !slices.Contains(words, "!"+c.Violates) || !warned {
				t.Errorf("got %q, want %+v\n%s", words, c, asText(t, result))
			}
		})
	}
}

func TestTheCollectorsOwnFiles(t *testing.T) {
	for folder, want := range map[string]struct {
		verdict assertions.Verdict
		spans   int
	}{"good": {assertions.Pass, 90}, "bad": {assertions.Fail, 99}} {
		folder = filepath.Join("exports", "captured", folder)
		fromJSON := verifyShared(t, filepath.Join(folder, "collector-json.jsonl"), options{})
		if run := fromJSON.Runs[0]; run.Verdict != want.verdict || run.Spans != want.spans || rule(run, "sound-ack").Verdict != want.verdict {
			t.Errorf("%s: want %+v\n%s", folder, want, asText(t, fromJSON))
		}
		if fromProto := verifyShared(t, filepath.Join(folder, "collector-proto.bin"), options{}); asJSON(t, fromProto) != asJSON(t, fromJSON) {
			t.Errorf("%s: the proto form gives\n%s", folder, asText(t, fromProto))
		}
	}
}
