package trim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/journal"
)

// file is one of a journal's.
type file struct {
	path, process string
	// stamp is 0 for the newest.
	stamp   journal.Stamp
	size    int64
	written time.Time

	// These are set once it is read. saved are its frames, with only the spans to keep.
	spans int
	saved []frame
}

var (
	errUnjudged  = errors.New("its oldest spans are not judged yet")
	errUnshipped = errors.New("its oldest spans are not shipped yet")
	errNeeded    = errors.New("the rest is open files, kept spans and bolts' own spans")
)

// list returns each journal's files from the oldest, and the size of everything in traces.
func list(traces string) (journals [][]*file, size int64, err error) {
	entries, err := os.ReadDir(traces) // by name, and a stamp sorts before the newest file's dot
	places := map[string]int{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue // it was rotated just now
		}
		size += info.Size()
		f := &file{path: filepath.Join(traces, entry.Name()), process: export.ProcessOf(entry.Name()), size: info.Size(), written: info.ModTime()}
		if _, f.stamp = journal.Split(f.path); f.process == "" || strings.HasSuffix(f.process, ".own") || !strings.HasSuffix(f.path, ".otlp") {
			continue
		}
		if _, known := places[f.process]; !known {
			places[f.process], journals = len(journals), append(journals, nil)
		}
		journals[places[f.process]] = append(journals[places[f.process]], f)
	}
	return journals, size, err
}

// choose returns the oldest files that may go, to free so many bytes, and what stood in the way first.
func (t *Trimmer) choose(journals [][]*file, released map[string]journal.Release, wanted int64) (chosen []*file, obstacle error) {
	for wanted > 0 && len(journals) > 0 {
		slices.SortFunc(journals, func(a, b []*file) int { return a[0].written.Compare(b[0].written) })
		f := journals[0][0]
		if release := released[f.process]; f.stamp == 0 && !release.Closed {
			journals = journals[1:]
		} else if err := t.mayGo(f, release); err != nil {
			journals, obstacle = journals[1:], cmp.Or(obstacle, err)
		} else {
			chosen, wanted = append(chosen, f), wanted-f.size
			if journals[0] = journals[0][1:]; len(journals[0]) == 0 {
				journals = journals[1:]
			}
		}
	}
	return chosen, cmp.Or(obstacle, errNeeded)
}

func (t *Trimmer) mayGo(f *file, release journal.Release) error {
	judged, known := t.judged[f.process]
	switch {
	case !known, t.lastSeqs[f.path] > judged.Through,
		!judged.At.Passed(f.stamp) && (!release.Closed || !judged.At.AtEnd(judged.Path)):
		return errUnjudged
	case !release.NothingToShip && !release.Shipped.Passed(f.stamp):
		return errUnshipped
	}
	var last, least int64 = 0, 1
	err := journal.EachFrame(f.path, func(data []byte) error {
		saved, err := sift(f.process, data, func(seq int64) bool {
			f.spans, last, least = f.spans+1, max(last, seq), min(least, seq)
			return isKept(judged, seq)
		})
		if saved.data != nil {
			f.saved = append(f.saved, saved)
		}
		return err
	})
	switch t.lastSeqs[f.path] = last; {
	case err != nil:
		return err
	case least < 1:
		return fmt.Errorf("%s has a span without a number", f.path)
	case last > judged.Through:
		return errUnjudged
	}
	return nil
}
