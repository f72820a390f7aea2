package main

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// up returns a `worker up` of a fresh build, and the folder that it will write.
func up(b *testing.B, args ...string) (cmd *exec.Cmd, out string) {
	b.Helper()
	dir := b.TempDir()
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "../cmd/worker").CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, output)
	}
	out = filepath.Join(dir, "out")
	return exec.CommandContext(b.Context(), filepath.Join(dir, "worker"), append([]string{"up", "--out", out}, args...)...), out
}

// mustPass runs a `worker up`, which exits 0 only if its run is proved.
func mustPass(b *testing.B, cmd *exec.Cmd) {
	b.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}
