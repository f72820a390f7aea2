package assertions_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

func TestOnlyTheRunsInATornLineAreInconclusive(t *testing.T) {
	lines := map[string][]byte{}
	for _, run := range []string{"before", "torn", "after"} {
		spans := newScene().End()
		for _, s := range spans {
			s.Run = run
		}
		lines[run] = spantest.JSON(spans)
	}
	first, _, _ := bytes.Cut(lines["torn"], []byte("\n"))
	for name, torn := range map[string][]byte{"its last line": lines["torn"][:len(lines["torn"])-20], "its only line": first[:len(first)-20]} {
		result, err := assertions.Verify([]string{"-"}, options{Stdin: bytes.NewReader(slices.Concat(lines["before"], torn, lines["after"]))})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, run := range result.Runs {
			got = append(got, run.ID+" "+string(run.Verdict))
		}
		if want := []string{"after pass", "before pass", "torn inconclusive"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q\n%s", name, got, asText(t, result))
		}
	}
}
