package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestUpKeepsStrangersOutWithAKeyOfItsOwn(t *testing.T) {
	s := newSandbox(t)
	file := s.endless()
	up := s.worker("up", file, "--out", out, "--strict")
	s.awaitTuples("w1", "w2")
	s.byHand(file, "stranger", "--join", s.awaitEvent("w2", "started").Gossip).refuses("has a key, and this one has none")
	up.ctrlC()
	up.exits(0).says("PASS")
}

// wantPrivate checks everything in a folder, which must hold at least so many entries.
func (s *sandbox) wantPrivate(folder string, entries int) {
	s.Helper()
	s.must(filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if entries--; err == nil && info.Mode().Perm()&0o077 != 0 {
			s.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
	if entries > 0 {
		s.Errorf("%s lacks %d entries", folder, entries)
	}
}

func TestRunsFolderIsItsOwnersAlone(t *testing.T) {
	s := newSandbox(t)
	unmasked := func(args ...string) *process {
		return s.start("sh", append([]string{"-c", `umask 0; exec "$@"`, "sh", filepath.Join(bin, "worker")}, args...)...)
	}
	wantMode := func(name string, want fs.FileMode) {
		if info, err := os.Stat(s.path(name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v, %v; want the mode %s", name, info, err, want)
		}
	}
	unmasked("up", subscription, "--out=runs/new/", "--rotate=20KB").exits(0)
	s.wantPrivate(s.path("runs/new"), 13)
	wantMode("runs", 0o777)
	talker := s.write("talker.yaml", `spouts: {s: {command: [sh, -c, "echo words >&2"], fields: [a]}}`)
	unmasked("up", talker, "--out=child").exits(3).says("task-1.child.log")
	s.wantPrivate(s.path("child"), 10)

	s.must(os.Mkdir(s.path(out), 0o700))
	s.must(os.Chmod(s.path(out), 0o751))
	unmasked("run", s.endless(), "--name=w1", "--out", out)
	s.awaitTuples("w1")
	wantMode(out, 0o751)
	s.wantPrivate(s.path(out+"/traces"), 3)
	s.wantPrivate(s.path(out+"/logs"), 2)
}
