//go:build ci

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

// documented returns the code block of a page that holds a text.
func (s *sandbox) documented(page, text string) string {
	s.Helper()
	source, err := os.ReadFile(filepath.Join(repository, "docs", page))
	s.must(err)
	for _, block := range regexp.MustCompile("(?s)```[a-z]+\n(.*?)```").FindAllStringSubmatch(string(source), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	s.Fatalf("%s has no code block with %q", page, text)
	return ""
}

// ownModule makes a user's module of the join example, and builds it after these steps and no others.
func (s *sandbox) ownModule(steps string) string {
	s.Helper()
	own := s.path("own")
	s.env = append(s.env, "GOFLAGS=-buildvcs=false")
	s.must(os.CopyFS(own, os.DirFS(filepath.Join(repository, "examples", "join"))))
	s.run(own, true, "go", "mod", "init", "example.com/own")
	s.run(own, true, "sh", "-ec", steps)
	s.run(own, true, "go", "build", ".")
	s.start(filepath.Join(own, "own"), "up", "--strict").exits(0).says("PASS")
	return own
}

func TestModuleBesideAClone(t *testing.T) {
	s := newSandbox(t)
	clone, err := filepath.Abs(repository)
	s.must(err)
	s.must(os.Symlink(clone, s.path("stormproof")))
	s.ownModule(s.documented("programs.md", "-replace"))
}

// The module is fetched by git from the repository's last commit.
func TestModuleOutsideTheCheckout(t *testing.T) {
	s := newSandbox(t)
	s.run(s.dir, true, "git", "init", "--quiet", "--bare", "--initial-branch=main", "origin.git")
	s.run(repository, true, "git", "push", "--quiet", s.path("origin.git"), "HEAD:refs/heads/main")
	s.env = append(s.env, "GIT_CONFIG_GLOBAL="+s.path("gitconfig"))
	own := s.ownModule(strings.Replace(s.documented("programs.md", "go get"), "/path/to/stormproof", s.path("origin.git"), 1))

	mended, err := os.ReadFile(filepath.Join(own, "main.go"))
	s.must(err)
	s.write("own/main.go", strings.Replace(string(mended), "out.Ack(paid)", "", 1))
	said := s.run(own, false, "go", "test", ".")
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
