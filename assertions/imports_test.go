package assertions_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestNoImportRunsBackUp(t *testing.T) {
	const module = "github.com/stormproof/stormproof/"
	const inner = "assertions/internal/"
	for from, barred := range map[string][]string{
		"internal/...":     {"assertions"},
		"assertions/...":   {"runtime", "membership"},
		inner + "evidence": {inner + "graph", inner + "rules", inner + "report"},
		inner + "graph":    {inner + "rules", inner + "report"},
		inner + "rules":    {inner + "report"},
	} {
		out, err := exec.Command("go", "list", "-f", `{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`, module+from).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range barred {
			if strings.Contains(string(out), module+name) {
				t.Errorf("%s imports %s", from, name)
			}
		}
	}
}
