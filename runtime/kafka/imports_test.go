package kafka_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	for unwanted, args := range map[string][]string{
		"/internal/": {"-f", "{{.Imports}}", "."}, // a spout for another broker can do all that this one does
		"/kfake":     {"-deps", "../../cmd/..."},
	} {
		listed, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil || strings.Contains(string(listed), unwanted) {
			t.Errorf("go list %q has %s, or failed: %v", args, unwanted, err)
		}
	}
}
