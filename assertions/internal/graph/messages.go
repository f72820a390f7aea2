package graph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// Message is the roots that are attempts at the same work.
type Message struct {
	// LastRoot is an emit span.
	LastRoot int32
	// Done is set when one of its trees is done, Acked when a root settled so.
	Done, Acked, GivenUp bool
	// accepted is set when one of those trees has no rejection.
	replayed, accepted bool
	recalled           recalled
}

// Reuse is two roots which show that a spout gave one id to two messages.
type Reuse struct{ First, Second int32 }

// HasUniqueIDs reports whether a spout promised unique ids, and was not shown to break that.
func (g *Graph) HasUniqueIDs(c *evidence.Component) bool {
	if c == nil || !c.Durable && !c.UniqueIDs {
		return false
	}
	_, broken := g.Reuses[c]
	return !broken
}

// groupMessages begins again if a promise of unique ids turns out to be broken.
func (g *Graph) groupMessages() {
	if broken := g.groupRoots(); len(broken) > 0 {
		g.Reuses, g.messages, g.attempts = broken, flat.List[Message]{}, nil
		g.groupRoots()
	}
}

// content is all that the spans say of who a root is.
type content struct {
	place, id int32
	digest    uint64
	stream    string
	judged    bool
}

func (g *Graph) contentOf(root int32) content {
	shape := g.Shape(root)
	return content{shape.Place, g.TextNumber(root), g.Value(root), shape.Stream, g.judged(root)}
}

// awaiting holds the messages whose last root did not go well, so that a replay may follow its settle.
type awaiting struct {
	// unsettled are such roots in the order of their settles, until the grouping has passed those.
	unsettled []*Emit
	messageOf map[*Emit]int32
	queues    map[content][]int32
}

func (g *Graph) newAwaiting(unique []bool) *awaiting {
	a := &awaiting{messageOf: map[*Emit]int32{}, queues: map[content][]int32{}}
	if !slices.Contains(unique, false) {
		return a
	}
	for e := range g.Emits() {
		if e.IsRoot && !unique[e.route] && g.awaitsReplay(e) {
			a.unsettled = append(a.unsettled, e)
		}
	}
	slices.SortFunc(a.unsettled, func(x, y *Emit) int { return cmp.Compare(max(x.Settle, x.Span), max(y.Settle, y.Span)) })
	return a
}

func (g *Graph) awaitsReplay(root *Emit) bool {
	return root.Settle != None && !g.settledAcked(root) && !root.GivenUp && !g.Shape(root.Span).Opaque
}

func (g *Graph) groupRoots() (broken map[*evidence.Component]Reuse) {
	broken = map[*evidence.Component]Reuse{}
	ids := flat.NewPairs(g.Texts())
	var messageOfID flat.List[int32]
	unique := make([]bool, len(g.Routes))
	for _, route := range g.Routes {
		unique[route.Number] = g.HasUniqueIDs(route.Component) || route.Component.IsBolt()
	}
	awaiting := g.newAwaiting(unique)
	for e := range g.Emits() {
		if !e.IsRoot {
			continue
		}
		route := g.RouteOf(e)
		if !unique[route.Number] {
			g.addByContent(e, awaiting)
			continue
		}
		scope := route.Component.Number
		if g.judged(e.Span) { // a root that is kept only to be shown has no further attempts
			scope = ^scope
		}
		id, isNew := ids.Add(g.TextNumber(e.Span), scope)
		if isNew {
			messageOfID.Append(g.addRoot(None, e))
			continue
		}
		message := *messageOfID.At(id)
		last := g.EmitAt(g.messages.At(message).LastRoot)
		if _, known := broken[route.Component]; !known && scope >= 0 && g.areTwoMessages(last, e) {
			broken[route.Component] = Reuse{last.Span, e.Span}
		}
		g.addRoot(message, e)
	}
	return broken
}

func (g *Graph) addByContent(root *Emit, a *awaiting) {
	for ; len(a.unsettled) > 0 && max(a.unsettled[0].Settle, a.unsettled[0].Span) < root.Span; a.unsettled = a.unsettled[1:] {
		key := g.contentOf(a.unsettled[0].Span)
		a.queues[key] = append(a.queues[key], a.messageOf[a.unsettled[0]])
	}
	message := None
	if len(a.queues) > 0 && !g.Shape(root.Span).Opaque {
		if key := g.replayedContent(root, a); len(a.queues[key]) > 0 {
			message, a.queues[key] = a.queues[key][0], a.queues[key][1:]
		}
	}
	if message = g.addRoot(message, root); g.awaitsReplay(root) {
		a.messageOf[root] = message
	}
}

// replayedContent lets a dead letter continue a message of any stream.
func (g *Graph) replayedContent(root *Emit, a *awaiting) content {
	key := g.contentOf(root.Span)
	if spout := g.RouteOf(root).Component; spout.SetsAside(key.stream) {
		for _, stream := range slices.Sorted(maps.Keys(spout.Streams)) {
			if len(a.queues[key]) == 0 {
				key.stream = stream
			}
		}
	}
	return key
}

// addRoot adds a root to a message, or to a new one for None.
func (g *Graph) addRoot(number int32, root *Emit) int32 {
	isNew := number == None
	if isNew {
		number = g.messages.Append(Message{})
	}
	message := g.messages.At(number)
	if !isNew {
		if !message.replayed {
			g.attempts = append(g.attempts, attempt{root: message.LastRoot, message: number})
		}
		g.attempts, message.replayed = append(g.attempts, attempt{root: root.Span, message: number}), true
	}
	message.LastRoot = root.Span
	message.Acked, message.GivenUp = message.Acked || g.settledAcked(root), message.GivenUp || root.GivenUp
	return number
}

func (g *Graph) settledAcked(root *Emit) bool {
	return root.Settle != None && g.Shape(root.Settle).Word == evidence.Acked
}

// areTwoMessages reports whether the second of two roots with one id cannot be a replay of the first.
func (g *Graph) areTwoMessages(first, second *Emit) bool {
	a, b, spout := g.Shape(first.Span), g.Shape(second.Span), g.RouteOf(first).Component
	switch {
	case (a.Stream == b.Stream || spout.SetsAside(a.Stream) || spout.SetsAside(b.Stream)) && g.Value(first.Span) == g.Value(second.Span):
		return false
	case g.settledAcked(first) && g.settledAcked(second) && (a.Task != b.Task || !spout.Durable):
		// A durable task that goes back to its checkpoint may send an acked message again, with a new timestamp.
		return true
	case a.Process != b.Process && a.Task != b.Task:
		// Clocks that differ can only void a promise, which proves nothing false.
		if g.End(second.Span) < g.End(first.Span) {
			first, second = second, first
		}
		return first.Settle != None && (g.settledAcked(first) || g.End(first.Settle) > g.End(second.Span))
	case a.Process != b.Process || first.Settle == None || g.UpsetBetween(first.Span, second.Span):
		return false
	}
	// One task's spans may wait for their numbers while another's get theirs.
	return first.Settle > second.Span || a.Task != b.Task && g.End(first.Settle) > g.End(second.Span) || g.settledAcked(first)
}
