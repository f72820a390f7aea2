package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// file is one to be read, and what came of that.
type file struct {
	path string
	// searched is set within a folder, where a file need not be a trace.
	searched bool
	// process is set for a part of a journal.
	process string
	// stdin is set for standard input.
	stdin io.Reader
	Input
}

func (f *file) note(format string, args ...any) {
	f.Notes = append(f.Notes, f.path+": "+fmt.Sprintf(format, args...))
}

// mayHoldSpans reports whether err says that the file is in no form that we read, yet could be evidence.
func (f *file) mayHoldSpans(err error) bool {
	return is[unreadForm](err) || errors.Is(err, errNotTraces) && !isAside(f.path) && (f.process != "" || errors.Is(err, errBinary))
}

// listFiles puts the files in a folder in its place.
func listFiles(paths []string, stdin io.Reader) (files []*file, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		switch {
		case root == "-":
			files = append(files, &file{path: "standard input", stdin: cmp.Or[io.Reader](stdin, strings.NewReader(""))})
		case err == nil && info.Mode().IsRegular():
			files = append(files, &file{path: root, process: ProcessOf(root)})
		case err != nil || !info.IsDir(): // a pipe is no journal, since it cannot be read again
			files = append(files, &file{path: root})
		default:
			if files, err = search(files, root); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func search(files []*file, root string) ([]*file, error) {
	// The final separator makes WalkDir enter a root that is a symbolic link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return named(path, err)
		}
		// Opening a pipe would block, and a file may be renamed under a live run.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() || err != nil && !errors.Is(err, fs.ErrNotExist) {
			files = append(files, &file{path: path, searched: true, process: ProcessOf(path)})
		}
		return nil
	})
	return files, err
}

// inLanes returns the groups of lanes that are read side by side: the journals of
// each folder, and those that were named. All other files are one lane on their own.
func inLanes(files []*file) (groups [][]*lane) {
	type key struct{ folder, process string }
	groupAt, lanes := map[string]int{}, map[key]*lane{}
	for _, f := range files {
		k := key{process: f.process}
		if f.process != "" && f.searched {
			k.folder = filepath.Dir(f.path)
		} else if f.process != "" {
			k.folder = "\x00named"
		}
		if _, known := groupAt[k.folder]; !known {
			groupAt[k.folder], groups = len(groups), append(groups, nil)
		}
		if at := groupAt[k.folder]; lanes[k] == nil {
			lanes[k] = &lane{}
			groups[at] = append(groups[at], lanes[k])
		}
		lanes[k].files = append(lanes[k].files, f)
	}
	for k, l := range lanes {
		if k.process != "" {
			// A stamp follows a hyphen, which sorts before the dot of the newest file.
			slices.SortStableFunc(l.files, func(a, b *file) int { return strings.Compare(filepath.Base(a.path), filepath.Base(b.path)) })
		}
	}
	return groups
}

// inputOf goes by the order of the files, not by that in which they were read.
func inputOf(files []*file) *Input {
	in := &Input{}
	for _, f := range files {
		in.Notes, in.Files = append(in.Notes, f.Notes...), append(in.Files, f.Files...)
		in.Blanks, in.TornRuns = append(in.Blanks, f.Blanks...), append(in.TornRuns, f.TornRuns...)
	}
	in.Blanks = slices.DeleteFunc(in.Blanks, func(b Blank) bool { return !in.matters(b) })
	return in
}
