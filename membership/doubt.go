package membership

import "time"

// doubtInterval is how often the witness is asked about a member that gossip has given up.
const doubtInterval = 50 * time.Millisecond

// Consult gives the group a second opinion. Gossip's deadlines are fixed, so on a
// starved machine it takes live members for dead. From now on such a member stays
// for as long as alive says so of its ID.
func (g *Group) Consult(alive func(id string) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.witness = alive
}

// doubt removes a member once the witness agrees, unless gossip takes it back first.
// The caller holds g.mu.
func (g *Group) doubt(id string) {
	acquitted, alive := make(chan struct{}), g.witness
	g.doubted[id] = acquitted
	go func() {
		for alive(id) {
			select {
			case <-time.After(doubtInterval):
			case <-acquitted:
				return
			case <-g.closed:
				return
			}
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.doubted[id] == acquitted {
			g.remove(id)
		}
	}()
}

// settleDoubt is called with g.mu held.
func (g *Group) settleDoubt(id string) {
	if acquitted := g.doubted[id]; acquitted != nil {
		close(acquitted)
		delete(g.doubted, id)
	}
}

// remove is called with g.mu held.
func (g *Group) remove(id string) {
	g.settleDoubt(id)
	delete(g.others, id)
	g.changed()
}
