//go:build ci

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// run runs a build step in a folder of the sandbox, or in the repository, however
// long it takes. It returns the output, and fails the test unless ok is as wanted.
func (s *sandbox) run(dir string, ok bool, program string, args ...string) string {
	s.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, s.env
	output, err := cmd.CombinedOutput()
	if (err == nil) != ok {
		s.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// The module is fetched by git from the repository's last commit, as the docs describe.
func TestModuleOutsideTheCheckout(t *testing.T) {
	s := newSandbox(t)
	const module = "github.com/stormproof/stormproof"
	commit := strings.TrimSpace(s.run(repository, true, "git", "rev-parse", "HEAD"))
	s.run(s.dir, true, "git", "init", "--quiet", "--bare", "--initial-branch=main", "origin.git")
	s.run(repository, true, "git", "push", "--quiet", s.path("origin.git"), commit+":refs/heads/main")
	s.env = append(s.env, "GOPRIVATE="+module, "GOFLAGS=-buildvcs=false", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+s.path("origin.git")+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	own := s.path("own")
	s.must(os.CopyFS(own, os.DirFS(filepath.Join(repository, "examples", "join"))))
	s.run(own, true, "go", "mod", "init", "example.com/own")
	s.run(own, true, "go", "get", module+"@"+commit)
	s.run(own, true, "go", "build", "-mod=mod", ".")
	s.start(filepath.Join(own, "own"), "up", "--strict").exits(0).says("PASS")

	mended, err := os.ReadFile(filepath.Join(own, "main.go"))
	s.must(err)
	s.write("own/main.go", strings.Replace(string(mended), "out.Ack(paid)", "", 1))
	said := s.run(own, false, "go", "test", "-mod=mod", ".")
	if !strings.Contains(said, "unanswered") || !strings.Contains(said, "(join)") || !strings.Contains(said, "never acked or failed") {
		t.Errorf("the failure does not name the bolt and its mistake:\n%s", said)
	}
	s.write("own/main.go", string(mended))
	s.run(own, true, "go", "test", ".")
}

func (s *sandbox) runsTheMainJob(bin, topology string) {
	s.Helper()
	s.start(filepath.Join(bin, "worker"), "up", topology, "--strict", "--out", out).exits(0).says("PASS")
	s.start(filepath.Join(bin, "verify"), out, "--html", "page.html").exits(0).says("PASS")
}

func TestInstalledCommands(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "GOBIN="+s.path("bin"))
	s.run(repository, true, "go", "install", "./cmd/...")
	s.runsTheMainJob(s.path("bin"), s.variant("copy.yaml"))
}

func TestReleaseArchive(t *testing.T) {
	s := newSandbox(t)
	name := "stormproof-" + runtime.GOOS + "-" + runtime.GOARCH
	s.run(s.dir, true, filepath.Join(repository, "tools", "release.sh"), "dist", runtime.GOOS+"/"+runtime.GOARCH)
	s.run(s.dir, true, "tar", "-xzf", filepath.Join("dist", name+".tar.gz"))
	s.runsTheMainJob(s.path(name), filepath.Join(name, "examples", "subscription.yaml"))
}
