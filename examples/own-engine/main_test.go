package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

func runAndVerify(t *testing.T, hasty bool) assertions.Run {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spans.otlp")
	counts, err := run(path, hasty)
	if err != nil || counts["the"] != 3 {
		t.Fatalf("got %v, %v", counts, err)
	}
	result, err := assertions.Verify([]string{path}, assertions.Options{Strict: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Runs[0]
}

func TestTheEngineIsProved(t *testing.T) {
	if judged := runAndVerify(t, false); judged.Verdict != assertions.Pass {
		t.Errorf("want a pass, got %+v", judged)
	}
}

func TestAHastyAckerIsCaught(t *testing.T) {
	var violated []string
	for _, rule := range runAndVerify(t, true).Rules {
		if rule.Verdict == assertions.Fail {
			violated = append(violated, rule.ID)
		}
	}
	if !slices.Equal(violated, []string{"sound-ack"}) {
		t.Errorf("violated %q, want only sound-ack", violated)
	}
}

func TestTheRuntimeIsNotImported(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(packages), "stormproof/stormproof/runtime") {
		t.Errorf("the runtime is among:\n%s", packages)
	}
}
