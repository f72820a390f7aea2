package cli

import (
	"errors"
	"fmt"

	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/trim"
)

// watchFlags are those of a run that is verified as it goes.
type watchFlags struct {
	*launch
	keep string
}

func addWatchFlags(l *launch) *watchFlags {
	w := &watchFlags{launch: l}
	l.BoolVar(&l.verdict.brief.FailFast, "fail-fast", false, "abort the run at the first violation")
	l.StringVar(&l.verdict.brief.Serve, "serve", "", "serve a live page, /result.json and /metrics at `HOST:PORT`")
	l.StringVar(&w.keep, "keep", "", "hold the traces near this `SIZE`, such as 500MB, by deleting the oldest spans once they are judged")
	return w
}

// apply follows [launch.prepare].
func (w *watchFlags) apply() (err error) {
	if w.keep == "" {
		return nil
	}
	brief, rotate := &w.verdict.brief, &w.config.Storage.RotateBytes
	if brief.Keep, err = parseSize(w.keep); err != nil {
		return fmt.Errorf("--keep %q: %w", w.keep, err)
	}
	switch most := brief.Keep / 2 / int64(w.config.Workers); {
	case brief.hasExpectations():
		return errors.New("--keep cannot go with expectations: they are judged at the end, on all spans, so none could be deleted")
	case *rotate > most:
		return fmt.Errorf("--rotate %s is too large for --keep %s, since a file that is being written cannot be deleted; leave it out, or give at most %s",
			w.rotate, w.keep, rundir.Bytes(most))
	case *rotate == 0:
		*rotate = trim.RotateAt(brief.Keep, w.config.Workers)
	}
	return nil
}
