package export

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/journal"
)

// Input is what ReadBatches found, apart from the spans.
type Input struct {
	// Notes tell of what was skipped but may have held spans.
	Notes []string
	// Files are those that held spans.
	Files []string
	// Blanks are the files that should have held spans, or more of them.
	Blanks []Blank
	// TornRuns are the runs that torn records name.
	TornRuns []string
}

// Blank is a file that is empty, or has zeros or junk in place of some or all of its content.
type Blank struct {
	Path string
	// Problem follows the path in a sentence, as in "is empty".
	Problem string
	// known is set when more than its name says that the file is evidence.
	known bool
}

const (
	isEmpty       = "is empty"
	isStub        = "ends within its first record"
	isZeroed      = "holds only zeros"
	isOverwritten = "is named as a journal, but is none"
	zeroedHead    = "begins with zeros"
	zeroedTail    = "ends in zeros"
	zeroedPart    = "has zeros in place of a part"

	// A record may end in a few zeros of its own, and padding shorter than a sector hides no run.
	fewZeros, sector = 16, 512

	journalExtension = ".otlp"
)

// blankness says what the file that was just read lacks, given how the reading ended.
func (f *fileState) blankness(of *file, err error) (problem string) {
	z, least := f.zeros(), int64(fewZeros)
	if err == nil && extension(of.path) != journalExtension {
		least = sector
	}
	switch {
	case errors.Is(err, errEmpty) && z.tail > 0:
		return isZeroed
	case errors.Is(err, errEmpty):
		return isEmpty
	case of.searched && of.process != "" && errors.Is(err, errNotTraces) && z.head < least:
		return isOverwritten
	case is[unreadForm](err), errors.Is(err, errExpansion), errors.Is(err, errPadding), errors.Is(err, errNotTraces) && z.head < least:
		return ""
	case is[torn](err) && !f.hasTraces:
		return isStub
	case err == nil && z.tail >= least:
		return zeroedTail
	case err == nil && z.head >= least:
		return zeroedHead
	case err != nil && (z.holed || z.head >= least || z.tail >= least/2):
		return zeroedPart
	}
	return ""
}

// matters passes over the blank files that are no evidence, or whose spans lie in another.
func (in *Input) matters(b Blank) bool {
	switch {
	case !in.isEvidence(b):
		return false
	case b.Problem == isEmpty, b.Problem == isStub: // a writer may have just rotated it
		return !slices.ContainsFunc(in.Files, func(file string) bool { return journal.LivePath(unpacked(file)) == b.Path })
	case b.Problem == zeroedHead: // logrotate's copytruncate may have moved its beginning
		return !slices.ContainsFunc(in.Files, func(file string) bool { return file != b.Path && strings.HasPrefix(file, b.Path) })
	}
	return true
}

// isEvidence goes by the name, since a blank file has no content to go by.
func (in *Input) isEvidence(b Blank) bool {
	kind := extension(b.Path)
	switch {
	case kind == ".lock", strings.HasSuffix(ProcessOf(b.Path), ".own"): // a user's own spans prove nothing
		return false
	case b.known:
		return true
	case isAside(b.Path):
		return false
	case kind == ".json", kind == ".bin":
		return len(in.Files) == 0 || slices.ContainsFunc(in.Files, func(file string) bool { return extension(file) == kind })
	}
	return slices.Contains([]string{journalExtension, ".jsonl", ".ndjson", ".pb", ".binpb"}, kind)
}

// isAside is true of hidden files, and of a run's logs and state.
func isAside(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	return folder == "logs" || folder == "state" || strings.HasPrefix(filepath.Base(path), ".")
}

func unpacked(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}

func extension(path string) string { return strings.ToLower(filepath.Ext(unpacked(path))) }

// ProcessOf returns the id of the process whose journal a file is named as a part of, or "".
func ProcessOf(path string) string {
	if extension(path) != journalExtension {
		return ""
	}
	name := filepath.Base(journal.LivePath(unpacked(path)))
	return name[:len(name)-len(journalExtension)]
}

// IsRotated reports whether a file is named as one that its writer has rotated.
func IsRotated(path string) bool { return journal.LivePath(unpacked(path)) != unpacked(path) }
