package view

import (
	"encoding/json"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

const (
	// rowsOnPage is where a tree on the page is cut.
	rowsOnPage = 600
	// rowsToFinding bounds the rows that lead past a cut to one finding's spans.
	rowsToFinding = 600
	// attemptsAtEachEnd is how many of a message's first and last attempts come with any one.
	attemptsAtEachEnd = 5
	// smallestTree is about the size of a tree with one copy, in bytes.
	smallestTree = 400
)

// gallery is the trees of one run that fit on the page.
type gallery struct {
	Trees []json.RawMessage `json:"trees"`
	// Marks has an entry for each finding whose spans lie in trees, by Finding.key.
	Marks map[string]marks `json:"marks"`
	// Rootless counts the run's trees that have no root, shown or not.
	Rootless int `json:"rootless"`

	forest *forest
	start  int64
	room   int
	keep   map[int32]bool
	// shown has the trees that were tried, and is nil for one that did not fit.
	shown map[int32]*tree
}

// marks are the spans of a finding and the trees that hold them.
type marks struct {
	Trees []int32 `json:"trees"`
	Spans []int32 `json:"spans"`
}

// newGallery fills about room bytes. Each kind of trouble gets a share, and
// ordinary trees a tenth and whatever the troubled ones leave.
func newGallery(f *forest, run Run, room int) *gallery {
	g := &gallery{
		Trees: []json.RawMessage{}, Marks: map[string]marks{},
		forest: f, room: room, keep: map[int32]bool{}, shown: map[int32]*tree{},
	}
	g.start, _ = run.Past.timeRange(f.Graph)
	g.Rootless = run.Past.rootless
	for top := range f.tops() {
		if !f.isRoot(top) && f.RoleOf(top) == evidence.Unjudged && (!f.Going || f.ParentID(top) == 0) { // a cause may be yet to come
			g.Rootless++
		}
	}
	g.addFindings(run.Findings)
	lists := slices.DeleteFunc(f.shortlists(room/smallestTree+1, f.tops()), func(list shortlist) bool { return len(list.tops) == 0 })
	troubled := slices.DeleteFunc(slices.Clone(lists), shortlist.isOrdinary)
	g.share(troubled, g.room/10)
	g.share(lists[len(troubled):], smallestTree)
	return g
}

// share divides the room, but for spare bytes, equally among lists, and then gives them what is left in turn.
func (g *gallery) share(lists []shortlist, spare int) {
	for i, list := range lists {
		g.addList(list, g.room-(g.room-spare)/(len(lists)-i))
	}
	for _, list := range lists {
		g.addList(list, spare)
	}
}

func (g *gallery) addFindings(findings []Finding) {
	located := g.forest.locate(findings)
	for _, spans := range located {
		g.forest.withAncestors(g.keep, spans, rowsToFinding)
	}
	var tops []int32
	for i, spans := range located {
		found := marks{Spans: spans}
		for _, span := range spans {
			if slices.ContainsFunc(found.Trees, func(top int32) bool { return g.shown[top].holds(span) }) {
				continue
			}
			if top := g.forest.topOf(span); !slices.Contains(found.Trees, top) {
				g.add(top)
				found.Trees = append(found.Trees, top)
			}
		}
		if len(spans) > 0 {
			g.Marks[findings[i].key()], tops = found, append(tops, found.Trees...)
		}
	}
	g.addList(shortlist{tops: tops}, g.room/2)
}

func (t *tree) holds(span int32) bool {
	return t != nil && slices.ContainsFunc(t.Rows, func(r row) bool { return slices.Contains(r.Spans, span) })
}

// addList adds trees with those that they refer to, until only spare bytes are left.
func (g *gallery) addList(list shortlist, spare int) {
	for _, top := range list.tops {
		if g.room <= spare {
			return
		}
		t := g.add(top)
		if t == nil {
			continue
		}
		attempts := g.forest.AttemptsOf(top)
		ends := min(len(attempts), attemptsAtEachEnd)
		related := slices.Concat(attempts[:ends], attempts[len(attempts)-ends:])
		for _, r := range t.Rows {
			for _, other := range r.Joins {
				related = append(related, other.ID)
			}
		}
		for _, other := range related {
			if g.room > spare {
				g.add(other)
			}
		}
	}
}

// add returns nil if the tree does not fit.
func (g *gallery) add(top int32) *tree {
	if t, tried := g.shown[top]; tried || g.room < smallestTree {
		return t
	}
	t := g.forest.tree(top, walk{limit: rowsOnPage, keep: g.keep})
	if end := g.forest.End(top); end != evidence.NoTime {
		t.Began = new(micros((end - g.start) / 1000))
	}
	encoded, err := json.Marshal(t)
	if err != nil || len(encoded) > g.room {
		// A miss costs room too, which bounds the number of misses.
		g.shown[top], g.room = nil, g.room-g.room/4
		return nil
	}
	g.shown[top], g.Trees, g.room = t, append(g.Trees, encoded), g.room-len(encoded)
	return t
}
