package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/journal"
)

// Follower judges a folder of journals as it grows.
type Follower struct {
	Config
	// Dir need not exist yet.
	Dir string
	// Endless is for a caller who knows when the run is over, and then cancels the context.
	Endless bool
	// Judged, if set, is called after each Show, with how much of each journal that result covers.
	Judged func([]Fed)
	// Pruned says that the caller deletes files that were fed. The folder is then read again only
	// if a journal is damaged, or is blank or torn without a crash to explain it.
	Pruned bool
}

const lookEvery = 100 * time.Millisecond

// patience is how long all journals must be silent to be taken for closed. A live process records marks.
var patience = 5 * time.Second

// Follow returns the verdict once every run in the folder has ended, which a group of consumers
// never does. If ctx is cancelled, it judges all that the folder then holds, and returns that verdict.
func (f Follower) Follow(ctx context.Context) (*assertions.Result, error) {
	s, err := newSession(f.Config)
	if err != nil {
		return nil, err
	}
	w := &following{Follower: f, session: s, folder: folder{path: f.Dir}, grew: time.Now()}
	defer w.folder.close()
	return s.conclude(w.run(ctx))
}

type following struct {
	Follower
	session *session
	folder  folder
	record  []byte

	// grew is when a journal last had more.
	grew time.Time
	// These hold until one has more again. ended says that all runs have, and sawEnd that each has a
	// process that saw it end. audited says that the silence was looked into.
	ended, sawEnd, audited bool
}

func (w *following) run(ctx context.Context) (*assertions.Result, error) {
	for ctx.Err() == nil {
		if err := w.folder.discover(); err != nil {
			return nil, err
		}
		next := time.Now().Add(lookEvery)
		caughtUp := w.feed(func(*tail) bool { return time.Now().Before(next) })
		if caughtUp && !w.Endless {
			if result, err := w.verdictIfOver(); result != nil || err != nil {
				return result, err
			}
		}
		if !time.Now().Before(w.session.due) {
			if w.judge() {
				return w.session.watch.Finish()
			} else if w.ended && !w.Endless {
				continue // one more look, for a process that came meanwhile
			}
		}
		select {
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
		}
	}
	if err := w.drain(); err != nil {
		return nil, err
	}
	return w.verdict()
}

// feed gives the verifier the journals in the order of their times, so that it can retire as it goes.
// It reports whether they all ran out while they were wanted.
func (w *following) feed(wanted func(*tail) bool) (caughtUp bool) {
	caughtUp = true
	for open := slices.Clone(w.folder.tails); len(open) > 0; {
		t := slices.MinFunc(open, func(a, b *tail) int { return cmp.Compare(a.Latest, b.Latest) })
		if !wanted(t) {
			caughtUp = false
		} else if w.feedFrom(t) {
			continue
		}
		open = slices.DeleteFunc(open, func(other *tail) bool { return other == t })
	}
	return caughtUp
}

func (w *following) feedFrom(t *tail) (fed bool) {
	if t.damage != nil || t.closed {
		return false
	}
	if cap(w.record) > 4*biteSize {
		w.record = nil // one huge span must not hold memory for good
	}
	if w.record, t.damage = t.next(w.record[:0]); t.damage == nil && len(w.record) > 0 {
		var latest int64
		latest, t.damage = w.session.watch.Add(w.record)
		t.Latest, fed = max(t.Latest, latest), true
		w.grew, w.ended, w.sawEnd, w.audited = time.Now(), false, false, false
	}
	if t.damage != nil {
		w.session.tell("%s cannot be followed further, so the proof stops there: %v", t.Path, t.damage)
	}
	return fed
}

// drain feeds what the journals hold now, however fast they go on growing.
func (w *following) drain() error {
	if err := w.folder.discover(); err != nil {
		return err
	}
	limits, _ := w.folder.survey()
	for t := range limits {
		limits[t] += t.size // the files that were fed may be gone
	}
	w.feed(func(t *tail) bool { return t.size < limits[t] })
	return nil
}

func (w *following) judge() (failedFast bool) {
	failedFast = w.session.judge(func(result *assertions.Result) {
		w.ended, w.sawEnd = every(result, hasEnded), every(result, sawItsEnd)
	})
	if w.Judged != nil && !failedFast {
		fed := make([]Fed, len(w.folder.tails))
		for i, t := range w.folder.tails {
			fed[i] = t.Fed
			fed[i].Through, fed[i].Kept = w.session.watch.Held(export.ProcessOf(t.Path))
		}
		w.Judged(fed)
		w.closeDeleted()
	}
	return failedFast
}

// closeDeleted frees the room that an open file would keep.
func (w *following) closeDeleted() {
	for _, t := range w.folder.tails {
		if w.Pruned && !t.closed && journal.Gone(t.Path) {
			t.closed = true
			t.close()
		}
	}
}

// closeCrashed lets a kill leave a torn frame or an empty file: the reap has vouched for where the journal ends.
func (w *following) closeCrashed(result *assertions.Result) {
	for _, t := range w.folder.tails {
		crashed := func(p assertions.Process) bool { return p.State == "lost" && p.ID == export.ProcessOf(t.Path) }
		t.closed = t.closed || slices.ContainsFunc(result.Runs, func(run assertions.Run) bool { return slices.ContainsFunc(run.Processes, crashed) })
	}
}

func every(result *assertions.Result, is func(assertions.Run) bool) bool {
	return len(result.Runs) > 0 && !slices.ContainsFunc(result.Runs, func(run assertions.Run) bool { return !is(run) })
}

// hasEnded is never true of consumers, since another instance may come at any time.
func hasEnded(run assertions.Run) bool { return run.SoFar == nil && !run.Consumer }

func sawItsEnd(run assertions.Run) bool {
	return !run.Consumer && slices.ContainsFunc(run.Processes, func(p assertions.Process) bool { return p.Stop != "" && p.Stop != "left" })
}

// verdictIfOver returns nothing while more may come. A run whose evidence is missing or
// damaged never ends by its spans, so after a silence the files decide.
func (w *following) verdictIfOver() (*assertions.Result, error) {
	if w.ended {
		return w.verdict()
	}
	if w.audited || time.Since(w.grew) < patience {
		return nil, nil
	}
	w.audited = true
	switch doubt := w.folder.audit(w.Pruned); {
	case w.sawEnd || doubt >= blank:
		return w.verdict()
	case doubt == unfed && len(w.folder.tails) > 0:
		// A torn frame is a crash, after which the run may go on, or else a damaged length.
		if result, err := w.reread(); err != nil || every(result, hasEnded) {
			return result, err
		}
	}
	return nil, nil
}

// verdict is that of the watch, unless reading the folder again could tell more.
func (w *following) verdict() (*assertions.Result, error) {
	result, err := w.session.watch.Finish()
	if err == nil && w.Pruned {
		w.closeCrashed(result)
	}
	doubt := w.folder.audit(w.Pruned)
	switch {
	case err != nil && !w.folder.resolved:
		return nil, errors.New(w.Dir + ": no such folder, so nothing was judged")
	case err != nil && !w.Pruned, doubt >= blank:
		return w.reread()
	case err != nil:
		return nil, err
	}
	for _, run := range result.Runs {
		// The journals of a run that goes on are bound to have grown, and it cannot pass.
		over := run.SoFar == nil || sawItsEnd(run)
		if over && (doubt == unfed || !w.Pruned && (doubt == strange || run.Blurred || len(run.Missing) > 0)) {
			return w.reread()
		}
	}
	return result, nil
}

func (w *following) reread() (*assertions.Result, error) {
	return assertions.Verify([]string{w.folder.path}, w.Options)
}
