package evidence

// Symptoms are the ways in which a process's spans fall short, from which a cause can be guessed.
type Symptoms struct {
	// Absent counts the numbers that no span has.
	Absent int64
	// Reaped is set when someone found it dead, and CutShort when they saw more spans than are here.
	Reaped, CutShort bool
	CutLinks         bool
	// Clashes is set when different spans share a number or their ids.
	Clashes bool
	// Blank is set when a file of its journal is empty or zeroed.
	Blank bool
	// Rotated is set when its journal lacks a whole file, and Stretches when the absent numbers lie in a few runs.
	Rotated, Stretches bool
	// NameCutIn is the attribute that has only the beginning of another process's id, if that is all there is of this one.
	NameCutIn string
}

// Symptoms returns what is amiss with the process's spans.
func (p *Process) Symptoms() Symptoms {
	s := Symptoms{
		Absent: p.absent, Reaped: p.reaped, CutShort: p.Stop == None && p.reaped && p.reapedAt > p.lastSeq,
		CutLinks: p.cutEmits > 0, Clashes: p.sharedSeqs > 0 || p.sharesIDs || p.startedTwice,
		Blank: len(p.files.blanks) > 0, Stretches: p.absent > 0 && len(p.gaps) <= gapsShown,
	}
	// A journal holds every span, so a file of it that begins late has lost those before it.
	s.Rotated = p.files.rotated && (s.Stretches || !p.files.live && p.Stop == None) || p.files.live && len(p.gaps) == 1 && p.gaps[0].first == 1
	if p.Spans == 0 && p.beginningOf != nil {
		s.NameCutIn = p.namedIn
	}
	return s
}

// Traces counts the traces that the run's spans are in or are anchored to.
func (r *Run) Traces() int { return int(r.traces.Len()) }
