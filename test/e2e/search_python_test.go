//go:build ci

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSearchEndsWithTheCommandThatFails(t *testing.T) {
	s := newSandbox(t)
	s.must(os.CopyFS(s.path("python"), os.DirFS(filepath.Join(repository, "examples", "python"))))
	s.must(os.RemoveAll(s.path("python/stored.txt")))
	s.worker("up", "python/hasty.yaml").exits(0) // it leaves a full store, which must not hide the loss
	search := s.worker("search", "python/hasty.yaml", "--seed=1")
	<-search.done // however long a starved search takes
	lines := strings.Split(strings.TrimSpace(search.exits(1).says("NOT MET", "The run is kept in runs/").stdout.String()), "\n")
	command := lines[len(lines)-1]
	if faults := strings.Count(command, "--fault"); !strings.HasPrefix(command, "worker up python/hasty.yaml --fault ") || faults > 2 {
		t.Fatalf("the last line is %q", command)
	}
	s.start("sh", "-c", bin+"/"+command).exits(0).says("has rows from before this run", "Injecting")
}
