package statefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// FolderOf goes by the bolt's name, since tasks' ids change with the topology.
func FolderOf(run rundir.Dir, bolt string, index int) Folder {
	return Folder(filepath.Join(run.State(), fmt.Sprintf("%s.%d.keyed", fileName(bolt), index)))
}

// MarksOf returns those of a spout's partition.
func MarksOf(run rundir.Dir, spout, partition string, asIs bool) Marks {
	return Marks{filepath.Join(run.State(), fileName(spout)+"."+fileName(partition)), asIs}
}

func fileName(name string) string {
	return fmt.Sprintf("%s-%016x", rundir.Slug(name), xxhash.Sum64String(name))
}

// Bolts lists those that have keyed state in a run's folder.
func Bolts(run rundir.Dir) (bolts []string, err error) {
	folders, err := list[Folder](run, ".keyed")
	for _, folder := range folders {
		header, _, err := folder.Read()
		if err != nil {
			return nil, err
		}
		bolts = append(bolts, header.Bolt)
	}
	slices.Sort(bolts)
	return slices.Compact(bolts), err
}

func list[T ~string](run rundir.Dir, suffix string) (found []T, err error) {
	entries, err := os.ReadDir(run.State())
	if err != nil {
		return nil, fmt.Errorf("%s is not a run's folder: %w", run, err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == suffix {
			found = append(found, T(filepath.Join(run.State(), entry.Name())))
		}
	}
	return found, nil
}

// ReadBolt visits the state of each of a bolt's tasks.
func ReadBolt(run rundir.Dir, bolt string, visit func(Header, *keyed.State) error) error {
	folders, err := list[Folder](run, ".keyed")
	if err != nil {
		return err
	}
	if !slices.Contains(folders, FolderOf(run, bolt, 0)) {
		return fmt.Errorf("%s has no keyed state of a bolt %q", run, bolt)
	}
	for index, tasks := 0, 1; index < tasks; index++ {
		header, state, err := FolderOf(run, bolt, index).Read()
		if err == nil && (header.Bolt != bolt || header.Index != index) {
			err = fmt.Errorf("the state in %s belongs to task %d of %q", FolderOf(run, bolt, index), header.Index, header.Bolt)
		}
		if err == nil {
			tasks, err = header.Tasks, visit(header, state)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Prepare gives each task with keyed state a folder, with an empty state or that of an earlier run.
// Each worker calls it, and it is done once, so that a folder which is missing later is never taken for empty.
func Prepare(run rundir.Dir, l *layout.Layout, earlier rundir.Dir, asIs bool) error {
	if earlier == "" && !l.HasKeyedState() {
		return nil
	}
	const nothing, origin, made = "nothing", "state-from", "state-made"
	proposal := nothing
	if earlier != "" {
		proposal = earlier.Run()
	}
	if done, err := run.Agree(0, made, ""); err != nil || done != "" && earlier == "" {
		return err
	}
	if agreed, err := run.Agree(0, origin, proposal); err != nil || agreed != proposal {
		return cmp.Or(err, fmt.Errorf("the run's keyed state goes on from %s, not from %s; give every worker the same --state-from", agreed, proposal))
	}
	if done, err := run.Agree(0, made, ""); err != nil || done != "" {
		return err
	}
	var ending keyed.Ending
	var err error
	if earlier != "" {
		ending, err = takeOver(run, l, earlier)
	}
	if err == nil {
		err = firstStates(l, earlier, func(header Header, first *keyed.State) error {
			first.Inherit(ending, asIs)
			return FolderOf(run, header.Bolt, header.Index).Create(header, first)
		})
	}
	if err == nil {
		_, err = run.Agree(0, made, "yes")
	}
	return err
}

// CheckEarlier finds what would keep a topology from going on from an earlier run, if there is one.
func CheckEarlier(l *layout.Layout, earlier rundir.Dir) error {
	if earlier == "" {
		return nil
	}
	if err := checkEarlier(l, earlier); err != nil {
		return fmt.Errorf("cannot go on from %s: %w", earlier, err)
	}
	return nil
}

func checkEarlier(l *layout.Layout, earlier rundir.Dir) error {
	if !l.HasKeyedState() {
		return errors.New("no bolt of this topology has keyed state")
	}
	for _, c := range l.Components {
		if c.Spout && c.FeedsState && c.Reads == "" {
			return fmt.Errorf("the spout %q begins anew in each run, so its messages would be applied again; that needs a source that keeps its position, such as kafka", c.Name)
		}
	}
	if _, err := readMarks(earlier); err != nil {
		return err
	}
	return firstStates(l, earlier, func(Header, *keyed.State) error { return nil })
}

func firstStates(l *layout.Layout, earlier rundir.Dir, visit func(Header, *keyed.State) error) (err error) {
	for _, bolt := range l.Components {
		if !bolt.KeyedState {
			continue
		}
		header := Header{Bolt: bolt.Name, Tasks: len(bolt.Tasks), Feed: l.Feed(bolt), Inherited: earlier != ""}
		if earlier != "" {
			err = ReadBolt(earlier, bolt.Name, func(was Header, state *keyed.State) error {
				if err := header.follows(was); err != nil {
					return err
				}
				header.Index = was.Index
				return visit(header, state)
			})
		}
		for ; earlier == "" && err == nil && header.Index < header.Tasks; header.Index++ {
			err = visit(header, keyed.New())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h Header) follows(was Header) error {
	if was.Tasks != h.Tasks {
		return fmt.Errorf("there %q had %s, and its keys are shared out among those; set its parallelism to %d", h.Bolt, plain.Count(was.Tasks, "task"), was.Tasks)
	}
	for _, way := range was.Feed {
		if !slices.Contains(h.Feed, way) {
			return fmt.Errorf("the state of %q knows its tuples by the way they came, and in this topology it is no longer true that %s", h.Bolt, way)
		}
	}
	return nil
}
