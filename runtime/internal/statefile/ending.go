package statefile

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

const readingEnding = ".reading"

// BeginReading notes that a life of a spout may send what it will not commit, until caughtUp is called.
func BeginReading(run rundir.Dir) (caughtUp func(), err error) {
	path := filepath.Join(run.State(), rand.Text()+readingEnding)
	return func() { _ = os.Remove(path) }, touch(path) // one that stays only makes the next run wary
}

// readMarks returns those of all partitions, by the names of their stems.
func readMarks(run rundir.Dir) (map[string]highest, error) {
	all := map[string]highest{}
	for _, ending := range []string{witnessEnding, marksEnding} {
		paths, err := list[string](run, ending)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			stem := strings.TrimSuffix(path, ending)
			if all[filepath.Base(stem)], err = (Marks{stem: stem}).read(); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// stemHashes undoes [MarksOf].
var stemHashes = regexp.MustCompile(`-([0-9a-f]{16})\..*-([0-9a-f]{16})$`)

// takeOver copies an earlier run's marks, and finds where it left off. It reads them before any state, so that they are never ahead of it.
func takeOver(run rundir.Dir, l *layout.Layout, earlier rundir.Dir) (e keyed.Ending, err error) {
	ended := earlier.Ended(tracing.Finished) || earlier.Ended(tracing.Drained)
	readings, err := list[string](earlier, readingEnding)
	if err != nil {
		return e, err
	}
	all, err := readMarks(earlier)
	if err != nil {
		return e, err
	}
	e = keyed.Ending{Partitions: map[uint64]keyed.Progress{}, Unfinished: !ended || len(readings) > 0}
	for name, marks := range all {
		hashes := stemHashes.FindStringSubmatch(name)
		if hashes == nil || marks == nil {
			return e, fmt.Errorf("the state in %s is damaged: %s names no partition", earlier.State(), name)
		}
		spout, _ := strconv.ParseUint(hashes[1], 16, 64)
		partition, _ := strconv.ParseUint(hashes[2], 16, 64)
		e.Partitions[cargo.PartitionSource(spout, partition)] = keyed.Progress{Finished: cargo.Horizon{Floor: marks[reached]}, Committed: marks[committed]}
		marks[inherited] = marks[committed]
		if err := (Marks{stem: filepath.Join(run.State(), name)}).create(marks); err != nil {
			return e, err
		}
	}
	return e, firstStates(l, earlier, func(_ Header, state *keyed.State) error {
		state.AddTo(e)
		return nil
	})
}
