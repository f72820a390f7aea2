package evidence

// Symptoms are the ways in which a process's spans fall short, from which a cause can be guessed.
type Symptoms struct {
	// Absent counts the numbers that no span has, and AbsentAtFront those before its first span.
	Absent, AbsentAtFront int64
	// Reaped is set when someone found it dead, and CutShort when they saw more spans than are here.
	Reaped, CutShort bool
	CutLinks         bool
	// Clashes is set when different spans share a number or their ids.
	Clashes bool
}

// Symptoms returns what is amiss with the process's spans.
func (p *Process) Symptoms() Symptoms {
	s := Symptoms{
		Absent: p.absent, Reaped: p.reaped, CutShort: p.Stop == None && p.reaped && p.reapedAt > p.lastSeq,
		CutLinks: p.cutEmits > 0, Clashes: p.sharedSeqs > 0 || p.sharesIDs,
	}
	if len(p.gaps) > 0 && p.gaps[0].first == 1 {
		s.AbsentAtFront = p.gaps[0].last
	}
	return s
}

// Traces counts the traces that the run's spans are in or are anchored to.
func (r *Run) Traces() int { return int(r.traces.Len()) }
