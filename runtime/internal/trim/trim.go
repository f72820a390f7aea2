// Package trim holds a run's traces near a size, by deleting the oldest files whose spans are judged.
//
// It writes the run's record first, then saves the spans that the verifier still holds, and only then deletes.
package trim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/live"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/record"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Trimmer is told by a [live.Follower] what is judged, and by the launcher what is released.
type Trimmer struct {
	dir   rundir.Dir
	limit int64
	// record counts all that went from deleted files as gone, though some of it is in kept.
	record   record.Record
	recorded bool
	kept     keptFile
	// judged is a round behind, so that the latest result tells whether those spans were judged soundly.
	judged map[string]live.Fed
	// unsound says why nothing may go.
	unsound error
	// lastSeqs spares a second reading of a file that was not yet judged.
	lastSeqs map[string]int64
	// doomed are on record as deleted.
	doomed []string
}

// New returns a Trimmer for a run that is judged with these options.
func New(dir rundir.Dir, limit int64, o assertions.Options) *Trimmer {
	return &Trimmer{
		dir: dir, limit: limit, kept: keptFile{traces: dir.Traces()}, lastSeqs: map[string]int64{},
		record: record.Record{Run: dir.Run(), Strict: o.Strict, Allow: o.Allow, Deny: o.Deny, Deleted: map[string]int{}},
	}
}

// RotateAt returns a size of file with which the open ones take an eighth of the limit at most.
func RotateAt(limit int64, workers int) int64 {
	return min(max(limit/8/int64(workers), 4<<10), 128<<20)
}

// Note takes each result so far.
func (t *Trimmer) Note(result *assertions.Result) {
	t.record.Result, t.unsound = json.Marshal(result)
	if len(result.Runs) > 1 {
		t.unsound = errors.New("it holds the spans of several runs")
	} else if len(result.Runs) == 1 && result.Runs[0].Blurred {
		t.unsound = errors.New("some spans could not be judged as they came")
	}
}

// Trim follows each Note. It returns the size of the traces, and why that is too much, if it is.
func (t *Trimmer) Trim(fed []live.Fed, released map[string]journal.Release) (size int64, obstacle error) {
	defer func() {
		t.judged = map[string]live.Fed{}
		for _, f := range fed {
			t.judged[export.ProcessOf(f.Path)] = f
		}
	}()
	err := t.remove()
	journals, size, listErr := list(t.dir.Traces())
	if err = errors.Join(err, listErr, t.unsound); size <= t.limit {
		return size, nil
	} else if err != nil {
		return size, err
	}
	// A little more goes than must, so that the record is not written for every file.
	chosen, obstacle := t.choose(journals, released, size-t.limit+t.limit/10)
	if len(chosen) > 0 || t.kept.canShrink(t.judged) {
		if err := t.delete(chosen); err != nil {
			return size, err
		}
	}
	if _, size, err = list(t.dir.Traces()); err != nil || size <= t.limit {
		return size, err
	}
	return size, obstacle
}

func (t *Trimmer) delete(chosen []*file) error {
	next := t.record
	next.Deleted = maps.Clone(next.Deleted)
	for _, f := range chosen {
		if next.Deleted[f.process] += f.spans; f.written.After(next.Until) {
			next.Until = f.written
		}
	}
	t.recorded = true
	if err := next.Write(string(t.dir)); err != nil {
		return err
	}
	if err := t.kept.rewrite(t.judged, chosen); err != nil {
		return err
	}
	t.record = next
	for _, f := range chosen {
		t.doomed = append(t.doomed, f.path)
		delete(t.lastSeqs, f.path)
	}
	return t.remove()
}

func (t *Trimmer) remove() error {
	for len(t.doomed) > 0 {
		if err := os.Remove(t.doomed[0]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		t.doomed = t.doomed[1:]
	}
	return nil
}

// Finish puts the verdict on record once nothing writes the folder, and returns how many spans are gone.
// A folder that has them all needs no record.
func (t *Trimmer) Finish(result *assertions.Result) (deleted int, err error) {
	final := t.record
	final.Ended, final.Deleted = true, maps.Clone(final.Deleted)
	for _, frame := range t.kept.frames {
		final.Deleted[frame.process] -= len(frame.seqs)
	}
	// A result that was read again from the trimmed folder knows less than the record.
	if !t.recorded || slices.ContainsFunc(result.Runs, func(run assertions.Run) bool { return run.Record != nil }) {
		return final.Spans(), nil
	}
	if err = t.remove(); err == nil {
		final.Result, err = json.Marshal(result)
	}
	if err == nil {
		final.Files, err = record.Survey(t.dir.Traces())
	}
	if err == nil {
		err = final.Write(string(t.dir))
	}
	if err != nil {
		return final.Spans(), fmt.Errorf("cannot finish the run's record, so verify will not pass its folder: %w", err)
	}
	return final.Spans(), nil
}
