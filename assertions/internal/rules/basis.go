package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// basis is what a finding rests on. A warning that rests on an absent span is
// reported as a dagger, so that missing evidence can neither raise it nor, when
// it is denied, fail the run.
type basis struct {
	// complete is set if the finding holds only when no evidence is missing.
	complete bool
	// A finding on an absent span also needs each process that could have
	// recorded it to be whole: any process, or those listed.
	anyProcess bool
	recorders  [2]*evidence.Process
	// unbroken, if set, is the one process whose spans must have no gap so far.
	unbroken *evidence.Process
	// doubt is set if the finding is never a violation.
	doubt string
	// since is one more than a span, if the finding stands once all that came before that is here.
	// Any other that rests on more than present spans has to wait until it closes, or the run ends.
	since int32
	// closed marks a finding on which no further span was expected, and injected one that an injected fault explains.
	closed, injected bool
}

// at lets a run that goes on have the finding, once its evidence is whole up to a span. It takes none.
func (on basis) at(span int32) basis {
	on.since = span + 1
	return on
}

var (
	// present rests on spans that are there.
	present = basis{}
	// dagger is for the checks that the contract marks †.
	dagger = basis{complete: true}
	// absentFromAny rests on a span that any process could have recorded.
	absentFromAny = basis{complete: true, anyProcess: true}
	// untimed is for a check that needs a time which cannot be trusted.
	untimed = basis{doubt: DoubtTime}
)

// unlessLetGo rests on spans that are there, and that others would excuse, which may have been let go too soon.
func (p *pass) unlessLetGo() basis {
	if p.Blurred() {
		return dagger
	}
	return present
}

// absentFrom rests on a span that only these could have recorded. Either may be nil.
func absentFrom(one, other *evidence.Process) basis {
	return basis{complete: true, recorders: [2]*evidence.Process{one, other}}
}

// The reasons for which a finding is unknown.
const (
	DoubtTime     = "a time that it needs is absent, or was adjusted by Jaeger"
	DoubtEvidence = "evidence is missing"
	DoubtCrash    = "the span that would settle it may have died with a crashed process"
	DoubtClocks   = "the workers' clocks may differ by enough to explain it"
	DoubtUnread   = "a log may have no records at some offsets, and nobody is on record as reading these"
	DoubtKeys     = "there are more keys than can be remembered"
	DoubtOpen     = "the spans show neither that the work was done nor that it is lost"

	DoubtFolder    = "the workers may not share the folder that holds the state"
	DoubtStore     = "nothing shows whether a task's last store went through"
	DoubtUnmatched = "a replay cannot be matched with its first attempt"
	DoubtAlike     = "without unique ids, a replay cannot be told from a new message"
	DoubtLoose     = "a tuple outside every tree cannot be told from a repeat of it"
	DoubtOwnState  = "the spans do not show what a bolt did with state of its own"
	DoubtInherited = "the spans of the earlier run are not part of this one"
)

// isPending reports whether the spans that a run has yet to record may clear a finding away.
func (p *pass) isPending(on basis) bool {
	if !p.Going || p.Ripe(on.since-1) {
		return false
	}
	on.injected = false
	return on != present && (on != basis{unbroken: on.unbroken} || !on.unbroken.Unbroken() || p.Blurred())
}

// doubt says why a finding on this basis is unknown, or "" if it is a violation.
func (p *pass) doubt(on basis) string {
	soFar := on.closed && p.SoundUntilNow() || p.Ripe(on.since-1)
	crashed := func(process *evidence.Process) bool {
		return process != nil && process.State != evidence.Whole && (process.State == evidence.Lost || !soFar) && !p.Outlived(process, on.since-1)
	}
	switch {
	case on.doubt != "":
		return on.doubt
	case on.closed && p.Shaken(), on.complete && (!p.Complete() || p.Going) && !soFar, on.unbroken != nil && (!on.unbroken.Unbroken() || p.Blurred()):
		return DoubtEvidence
	case on.anyProcess && slices.ContainsFunc(p.Processes, crashed), slices.ContainsFunc(on.recorders[:], crashed):
		return DoubtCrash
	}
	return ""
}
