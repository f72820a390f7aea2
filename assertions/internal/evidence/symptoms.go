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
}

// Symptoms returns what is amiss with the process's spans.
func (p *Process) Symptoms() Symptoms {
	return Symptoms{
		Absent: p.absent, Reaped: p.reaped, CutShort: p.Stop == None && p.reaped && p.reapedAt > p.lastSeq,
		CutLinks: p.cutEmits > 0, Clashes: p.sharedSeqs > 0 || p.sharesIDs,
	}
}

// Traces counts the traces that the run's spans are in or are anchored to.
func (r *Run) Traces() int { return int(r.traces.Len()) }
