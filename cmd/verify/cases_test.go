//go:build ci

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The cases lie beside the repository. They are exports of version 1, of our runtime and of Storm.
func TestEachSharedExportGetsARightStatus(t *testing.T) {
	t.Chdir(filepath.Join("..", "..", "..", "shared", "cases", "exports"))
	text, err := os.ReadFile("expected.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Args  []string
		Right []int
		What  string
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range cases {
		var out strings.Builder
		if status := run(c.Args, nil, &out, &out); !slices.Contains(c.Right, status) {
			t.Errorf("%s verify %q gave %d, want one of %v\n%s", c.What, c.Args, status, c.Right, &out)
		}
	}
}
