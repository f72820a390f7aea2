package graph

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Roles says what each span is kept for once the closing ones are judged. The messages and trees of the spans in show stay.
func (c *Closing) Roles(show []int32) []evidence.Role {
	c.giveCellsRoles(show)
	roles := make([]evidence.Role, c.Len())
	var stores, errors []int32
	needed := map[int32]bool{}
	for _, p := range c.Processes {
		for i := p.First(); i < p.End(); i++ {
			op, at := c.Op(i), c.cellOf[i]
			switch {
			case !c.Has(i) && !c.judged(i) && (op != evidence.Skipped || !c.forced):
			case at != None:
				roles[i] = c.cells[at].role
			case op == evidence.Store:
				stores = append(stores, i)
			case op == evidence.Error && !c.IsRestart(i):
				errors = append(errors, i)
			case isLifecycle(op):
				roles[i] = evidence.Context
			default:
				roles[i] = evidence.Retired
			}
			if op == evidence.Apply && roles[i] != evidence.Retired && c.RevisionAt(i) != nil {
				needed[c.RevisionAt(i).Span] = true
			}
		}
	}
	c.needLastStores(needed)
	for _, i := range slices.Concat(stores, errors) {
		history := c.places[c.Shape(i).Place].errors
		// An error tells why a copy has no answer.
		if roles[i] = evidence.Retired; needed[i] || c.Op(i) == evidence.Error && !c.forced && (!c.Lingered(i) || i == history[len(history)-1]) {
			roles[i] = evidence.Context
		}
	}
	c.retireReadings(roles)
	for _, span := range show {
		if roles[span] == evidence.Retired && !isReading(c.Op(span)) {
			roles[span] = evidence.Shown
		}
	}
	return roles
}

func isLifecycle(op evidence.Op) bool {
	switch op {
	case evidence.Start, evidence.Assign, evidence.Error, evidence.Reap, evidence.Stop, evidence.Fault, evidence.Restore:
		return true
	}
	return false
}

// giveCellsRoles keeps all that is below a cell which is kept, since trees that were joined share it.
func (c *Closing) giveCellsRoles(show []int32) {
	for at := range c.cells {
		if this := &c.cells[at]; this.closes || c.judged(c.emitSpans[at]) {
			this.role = evidence.Retired
		}
	}
	for _, span := range show {
		top := None
		for above := span; above != None && c.cellOf[above] != None && (top == None || !c.emits.At(top).IsRoot); above = c.Parent(above) {
			top = c.cellOf[above]
		}
		if top == None {
			continue
		}
		for _, root := range c.AttemptsOf(c.emits.At(top).Span) {
			this := &c.cells[c.node[root]]
			this.role = min(this.role, evidence.Shown)
		}
	}
	for _, span := range c.LeavesLast {
		this := &c.cells[c.node[span]]
		for _, anchor := range c.Anchors(span) {
			if anchor != None && c.cellOf[anchor] != None {
				this.role = min(this.role, max(c.cells[c.cellOf[anchor]].role, evidence.Context))
			}
		}
	}
}

// needLastStores keeps those from which a later life may go on: the last may not have gone through.
func (c *Closing) needLastStores(needed map[int32]bool) {
	for _, lives := range c.Lives {
		for _, life := range lives {
			judged, _ := slices.BinarySearch(life.stores, c.Shape(life.Restore).Process.Horizon())
			for _, store := range life.stores[max(0, judged-2):] {
				needed[store] = true
			}
			needed[life.From] = true
		}
	}
}

// Remember adds the closing spans to the past. Only [evidence.Run.Next] may follow.
func (c *Closing) Remember(roles []evidence.Role) {
	past := c.past
	c.sumUp()
	c.rememberMessages()
	c.rememberSilence()
	c.rememberReadings(roles)
	past.counts = append(past.counts, make([]int, len(c.Shapes)-len(past.counts))...)
	for i, role := range roles {
		if role == evidence.Retired && c.Op(int32(i)) != evidence.Skipped {
			past.counts[c.ShapeNumber(int32(i))]++
		}
	}
	past.sure = map[evidence.Handle]bool{}
	for _, revision := range c.revisions {
		if roles[revision.Span] != evidence.Retired && revision.acked {
			past.sure[c.HandleOf(revision.Span)] = true
		}
	}
}
