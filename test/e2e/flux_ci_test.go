//go:build ci

package e2e

import (
	"path/filepath"
	"testing"
)

func TestFluxExampleRunsItsPythonComponents(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "PYTHONDONTWRITEBYTECODE=1")
	example := filepath.Join(repository, "examples", "flux")
	s.worker("up", filepath.Join(example, "wordcount.yaml"), "--filter", filepath.Join(example, "dev.properties"),
		"--end-when-idle", "1s", "--strict", "--out", out).exits(0)
	s.verify("--expect", s.write("expect.yaml", "[{count: acked}, {count: emits, component: count}]"), out).exits(0)
}
