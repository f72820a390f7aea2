package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The file exporter rotates spans.otlp to spans-2026-01-02T15-04-05.000-size.otlp, in UTC.
const (
	stampLayout = "2006-01-02T15-04-05.000"
	reason      = "-size"
)

// Stamp is the time in a rotated file's name, in Unix milliseconds. It orders a
// journal's files. 0 comes before them all.
type Stamp int64

// Rotate renames the file at path, and returns its stamp. That is later than the
// previous one whatever the clock says, and is no other file's.
func Rotate(path string, previous Stamp, now time.Time) (Stamp, error) {
	for stamp := max(Stamp(now.UnixMilli()), previous+1); ; stamp++ {
		// Only the journal's one writer makes these names, so a free one stays free.
		name := rotatedName(path, stamp)
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return stamp, os.Rename(path, name)
		} else if err != nil {
			return previous, err
		}
	}
}

func rotatedName(path string, stamp Stamp) string {
	prefix, suffix := aroundStamp(path)
	return prefix + time.UnixMilli(int64(stamp)).UTC().Format(stampLayout) + suffix
}

func aroundStamp(path string) (prefix, suffix string) {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "-", reason + extension
}

// LivePath returns the path that a rotated file had while it was written, and any other path as it is.
func LivePath(path string) string {
	live, _ := Split(path)
	return live
}

// Split returns a file's [LivePath], and its stamp or 0.
func Split(path string) (live string, stamp Stamp) {
	extension := filepath.Ext(path)
	// Older Collectors give no reason.
	stem := strings.TrimSuffix(strings.TrimSuffix(path, extension), reason)
	at := max(0, len(stem)-len("-"+stampLayout))
	rotated, err := time.Parse("-"+stampLayout, stem[at:])
	if err != nil {
		return path, 0
	}
	return stem[:at] + extension, Stamp(rotated.UnixMilli())
}

// rotatedAfter returns the stamps of a journal's rotated files that are later than after, in order.
func rotatedAfter(path string, after Stamp) (stamps []Stamp, err error) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	names, err := dir.Readdirnames(0)
	prefix, suffix := aroundStamp(filepath.Base(path))
	passed := filepath.Base(rotatedName(path, after))
	for _, name := range names {
		if name <= passed || !strings.HasPrefix(name, prefix) {
			continue
		}
		text, isRotated := strings.CutSuffix(name[len(prefix):], suffix)
		if at, err := time.Parse(stampLayout, text); isRotated && err == nil {
			stamps = append(stamps, Stamp(at.UnixMilli()))
		}
	}
	slices.Sort(stamps)
	return stamps, cmp.Or(err, dir.Close())
}

// filesAfter returns the names of a journal's files that follow a stamp, in order.
// The last is path itself, which is missing for a moment in each rotation.
func filesAfter(path string, after Stamp) (names []string, err error) {
	stamps, err := rotatedAfter(path, after)
	for _, stamp := range stamps {
		names = append(names, rotatedName(path, stamp))
	}
	return append(names, path), err
}
