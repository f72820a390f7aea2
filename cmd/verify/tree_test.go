package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

func TestTree(t *testing.T) {
	s := spantest.NewScene()
	s.Root("lost", spantest.Near)
	failing := spantest.JSON(s.End())
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"tree -", 0, `Message "lost"`},
		{"tree --message warmup -", 0, "emits on warmup"},
		{"tree --help", 0, "--trace ID"},
		{"tree --message other -", 2, `no message has the id "other"`},
		{"tree --message= -", 2, "--message"},
		{"tree --mesage a -", 2, "did you mean --message"},
		{"tree", 2, "name a run's folder"},
	} {
		var out bytes.Buffer
		if status := run(strings.Fields(c.args), bytes.NewReader(failing), &out, &out); status != c.status || !strings.Contains(out.String(), c.says) {
			t.Errorf("verify %s: got status %d, want %d and %q:\n%s", c.args, status, c.status, c.says, &out)
		}
	}
}
