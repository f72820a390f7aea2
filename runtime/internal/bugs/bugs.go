// Package bugs plants real defects in the engine, to show that the verifier can
// fail. Each wraps some of [core.Parts]; none touches the recorder or a span.
package bugs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// Bug is one defect.
type Bug struct {
	Name string
	// Rule is the rule of the trace contract that it breaks.
	Rule string
	// What says in one line what the faulty engine does.
	What string

	// Dormant says that only a fault brings it out.
	Dormant bool

	needs []need
	plant func(*layout.Layout) core.Parts
}

// All lists the defects, in the order of the contract's rules, and last those that need a fault.
func All() []Bug { return slices.Clone(catalog) }

// Find returns the defect of that name.
func Find(name string) (Bug, error) {
	var names []string
	for _, bug := range catalog {
		if bug.Name == name {
			return bug, nil
		}
		names = append(names, bug.Name)
	}
	return Bug{}, errors.New(suggest.Unknown("bug", name, names))
}

// Check refuses a run that gives the defect nothing to act on. workers is 0 if not known.
func (b Bug) Check(l *layout.Layout, workers int) error {
	for _, need := range b.needs {
		if !need.met(l, workers) {
			return fmt.Errorf("bug %q needs %s", b.Name, need.what)
		}
	}
	return nil
}

// Parts returns the faulty parts for one worker.
func (b Bug) Parts(l *layout.Layout) core.Parts { return b.plant(l) }
