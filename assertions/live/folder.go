package live

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/journal"
)

// folder is the journals under a path that need not exist yet.
type folder struct {
	path     string
	resolved bool
	tails    []*tail
	byPath   map[string]*tail
}

// journalOf returns the path of the journal that a file is a part of, or "".
func journalOf(file string) string {
	if path := journal.LivePath(file); strings.HasSuffix(path, ".otlp") && !strings.HasSuffix(path, ".own.otlp") {
		return path
	}
	return ""
}

// isAside is true for the logs and the state beside a run's traces, which may be many files.
func isAside(dir string) bool {
	if name := filepath.Base(dir); name != "logs" && name != "state" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(dir), "traces"))
	return err == nil
}

// discover begins a tail for each new journal.
func (f *folder) discover() error {
	if !f.resolved {
		// A link to the latest run may come to mean another.
		path, err := filepath.EvalSymlinks(f.path)
		if err != nil {
			return unlessAbsent(err)
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a file; only a folder of journals can be followed", f.path)
		}
		f.path, f.resolved, f.byPath = path, true, map[string]*tail{}
	}
	return filepath.WalkDir(f.path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unlessAbsent(err)
		case entry.IsDir() && file != f.path && isAside(file):
			return fs.SkipDir
		}
		if path := journalOf(file); path != "" && f.byPath[path] == nil {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() { // opening a pipe would block
				f.byPath[path] = &tail{Fed: Fed{Path: path}}
				f.tails = append(f.tails, f.byPath[path])
			}
		}
		return nil
	})
}

// doubt is how far what was fed may differ from what the folder holds.
type doubt int

const (
	noDoubt doubt = iota
	// strange is a file that is no journal, and may hold spans.
	strange
	// unfed are bytes beyond the last frame that was fed.
	unfed
	// blank is an empty file, as a journal has for a moment when it begins or rotates.
	blank
	damaged
)

// audit holds the files against what was fed. If pruned, older ones may be gone.
func (f *folder) audit(pruned bool) doubt {
	sizes, worst := f.survey()
	for _, t := range f.tails {
		if t.damage != nil {
			return damaged
		} else if !t.closed && sizes[t] != t.size && (!pruned || !t.atEnd()) {
			worst = max(worst, unfed)
		}
	}
	return worst
}

// survey returns the size of each journal on disk, and what else is there.
func (f *folder) survey() (sizes map[*tail]int64, worst doubt) {
	sizes = map[*tail]int64{}
	err := filepath.WalkDir(f.path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return unlessAbsent(err)
		}
		info, err := os.Stat(file)
		switch path := journalOf(file); {
		case err != nil || !info.Mode().IsRegular():
			return unlessAbsent(err)
		case f.byPath[path] != nil && f.byPath[path].closed:
		case path != "" && info.Size() == 0:
			worst = max(worst, blank)
		case f.byPath[path] != nil:
			sizes[f.byPath[path]] += info.Size()
		case path != "":
			worst = max(worst, unfed)
		case !f.holdsNoEvidence(file):
			worst = max(worst, strange)
		}
		return nil
	})
	if err != nil {
		worst = damaged
	}
	return sizes, worst
}

// holdsNoEvidence knows the other files that our recorders and commands leave. An unknown one may hold spans.
func (f *folder) holdsNoEvidence(file string) bool {
	name := filepath.Base(journal.LivePath(file))
	if slices.Contains([]string{"run-id", "report.html", "finished", "drained", ".topics"}, name) ||
		strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".own.otlp") {
		return true
	}
	for dir := filepath.Dir(file); dir != f.path && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isAside(dir) {
			return true
		}
	}
	return false
}

func (f *folder) close() {
	for _, t := range f.tails {
		t.close()
	}
}
