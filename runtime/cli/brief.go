package cli

import (
	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

// What `up` and the process that verifies its run say to each other.

const (
	// judgeFlag turns `run` into that process. A run may not fit in memory, and a
	// launcher that died of that would take the run with it.
	judgeFlag = "--judge-for-launcher"
	// newsFD is where it writes its news, which leaves standard output to the verdict.
	newsFD = 3
	// exitJudged is added to the verdict's status. A user's main may exit with 0 or 1
	// before it calls [Main], and that is no verdict.
	exitJudged = 80
	// exitCannotJudge is the status after a complaint.
	exitCannotJudge = exitJudged + exitWrongCall
)

// brief is the first thing on its standard input.
type brief struct {
	Strict      bool
	Allow, Deny []string
	Topology    source
	// OwnExpectations is true if the topology file has some.
	OwnExpectations bool
	Expect          []source
	FailFast        bool
	Serve           string
	// Keep is 0 unless spans are to be deleted.
	Keep int64
}

// source is a file as the launcher read it, since it may have changed or have been a pipe.
type source struct {
	Path string
	Text []byte
}

func (b brief) options() assertions.Options {
	return assertions.Options{Strict: b.Strict, Allow: b.Allow, Deny: b.Deny, ExcuseFaults: true}
}

func (b brief) hasExpectations() bool { return b.OwnExpectations || len(b.Expect) > 0 }

// update follows the brief. Each says all that those before it did.
type update struct {
	Dir      rundir.Dir
	Released map[string]journal.Release
	// Over says that nothing writes the folder any more, and that the screen is free.
	Over bool
}

// news is one of these things.
type news struct {
	// Serving or Refusal comes first, if the brief has an address.
	Serving, Refusal string
	Line             string
	View             *supervisor.View
}
