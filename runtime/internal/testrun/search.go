package testrun

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/search"
)

// Search is a [search.Search] within a test.
type Search struct {
	Shape    *search.Shape
	Runs     int
	Seed     uint64
	Only     []string
	RealTime bool
	// Play makes and judges a run. Its Failure takes the place of the outcome's Failed.
	Play func(*Run, []fault.Fault) (search.Outcome, error)
	// Source spells, in Go, the options that run a schedule.
	Source func(faults []string) string
}

// Found is the error of a search that found a failure.
type Found struct {
	*search.Failure
	Text string
}

func (f Found) Error() string { return f.Text }

// Find keeps only the last run that failed.
func (s Search) Find(t *testing.T) error {
	only, err := fault.ParseAll(s.Only)
	if err != nil {
		return err
	}
	var failed *Run
	try := func(faults []fault.Fault) (search.Outcome, error) {
		r, outcome, err := s.try(t, faults)
		if outcome.Failed {
			r, failed = failed, r
		}
		if r != nil {
			r.KeepOrRemove(t, false)
		}
		return outcome, err
	}
	tries := 10
	if s.RealTime {
		tries = 3
	}
	failure, err := search.Search{Shape: s.Shape, Runs: cmp.Or(s.Runs, 100), Seed: s.Seed, Only: only, Tries: tries, Try: try}.Run()
	if failure == nil {
		return err
	}
	failed.KeepOrRemove(t, true)
	text := fmt.Sprintf("%v\n%s\n%s To run it:\n\n\t%s\n", failed.Failure, failed.WhereKept(), failure, s.Source(fault.Specs(failure.Faults)))
	return errors.Join(Found{failure, text}, err)
}

func (s Search) try(t *testing.T, faults []fault.Fault) (*Run, search.Outcome, error) {
	r, err := New("")
	if err != nil {
		return nil, search.Outcome{}, err
	}
	var outcome search.Outcome
	err = InTime(t, !s.RealTime, func() (err error) {
		outcome, err = s.Play(r, faults)
		return err
	})
	if err != nil {
		return nil, search.Outcome{}, errors.Join(err, os.RemoveAll(string(r.Dir)))
	}
	outcome.Failed = r.Failure != nil
	return r, outcome, nil
}
