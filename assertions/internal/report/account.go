package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

// Account says what became of the work.
type Account struct {
	// Done, Lost and Open count messages. On incomplete evidence none counts as lost.
	Done int `json:"done"`
	Lost int `json:"lost"`
	Open int `json:"open"`
	// Untracked counts the copies outside every tree: those of untracked and unanchored tuples.
	Untracked Fates `json:"untracked"`
	// Repeats has an entry for each bolt.
	Repeats []Repeat `json:"repeats"`
	// RanOut is set when the run ended because its sources had no more.
	RanOut bool `json:"ran_out"`
	// Complete is false if evidence is missing, so that any figure may be wrong.
	Complete bool `json:"complete"`
	// Text says all this in words.
	Text string `json:"text"`
}

// Fates counts copies by what became of them.
type Fates struct {
	Done int `json:"done"`
	Lost int `json:"lost"`
	Open int `json:"open"`
}

// Repeat counts the messages of which a bolt was handed more than one attempt.
type Repeat struct {
	Bolt     string `json:"bolt"`
	Messages int    `json:"messages"`
	// Perhaps counts further ones that came again with the same id or values, from a spout without unique ids.
	Perhaps int `json:"perhaps"`
	// Untold is set if there may be any number more, since the run has replays and the bolt got untracked copies.
	Untold bool `json:"untold,omitempty"`
}

func account(g *graph.Graph) Account {
	var messages Fates
	for _, message := range g.Messages.All() {
		messages.add(g.FateOf(message), g.Complete())
	}
	for range g.Refused() {
		messages.Open++
	}
	a := Account{Done: messages.Done, Lost: messages.Lost, Open: messages.Open, Repeats: []Repeat{}, RanOut: g.Finished(), Complete: g.Complete()}
	for _, fate := range g.Loose() {
		a.Untracked.add(fate, g.Complete())
	}
	if g.Topology != nil {
		for number, repeats := range g.Repeats() {
			if bolt := g.Topology.Components[number]; bolt.IsBolt() {
				a.Repeats = append(a.Repeats, Repeat{bolt.ID, repeats.Surely, repeats.Perhaps, repeats.Untold})
			}
		}
	}
	a.Text = a.words(g.Aborted())
	return a
}

func (f *Fates) add(fate graph.Fate, proved bool) {
	switch {
	case fate == graph.Done:
		f.Done++
	case fate == graph.Lost && proved:
		f.Lost++
	default:
		f.Open++
	}
}

// Total sums the accounts of runs. Bolts of one name count as one.
func Total(runs []Run) Account {
	total, aborted := Account{Repeats: []Repeat{}, RanOut: true, Complete: len(runs) > 0}, false
	positions := map[string]int{}
	for _, run := range runs {
		a, loose := run.Account, &total.Untracked
		total.Done, total.Lost, total.Open = total.Done+a.Done, total.Lost+a.Lost, total.Open+a.Open
		loose.Done, loose.Lost, loose.Open = loose.Done+a.Untracked.Done, loose.Lost+a.Untracked.Lost, loose.Open+a.Untracked.Open
		total.RanOut, total.Complete, aborted = total.RanOut && a.RanOut, total.Complete && a.Complete, aborted || run.Aborted
		for _, repeat := range a.Repeats {
			if _, known := positions[repeat.Bolt]; !known {
				positions[repeat.Bolt], total.Repeats = len(total.Repeats), append(total.Repeats, Repeat{Bolt: repeat.Bolt})
			}
			sum := &total.Repeats[positions[repeat.Bolt]]
			sum.Messages, sum.Perhaps, sum.Untold = sum.Messages+repeat.Messages, sum.Perhaps+repeat.Perhaps, sum.Untold || repeat.Untold
		}
	}
	total.Text = total.words(aborted)
	return total
}

func (a Account) words(aborted bool) string {
	loose, tracked := a.Untracked, a.Done+a.Lost+a.Open > 0
	var sentences []string
	if tracked || loose == (Fates{}) {
		sentences = append(sentences, fmt.Sprintf("%s done, %s lost, %s open.", plain.Count(a.Done, "message"), plain.Number(a.Lost), plain.Number(a.Open)))
	}
	if loose != (Fates{}) {
		sentences = append(sentences, fmt.Sprintf("%s delivered, %s lost, %s open.", plain.Count(loose.Done, "untracked copy"), plain.Number(loose.Lost), plain.Number(loose.Open)))
	}
	if tracked {
		sentences = append(sentences, "Handled more than once: "+a.repeatWords()+".")
	}
	switch {
	case !a.Complete:
		sentences = append(sentences, "Evidence is missing, so these figures may be wrong.")
	case aborted:
		sentences = append(sentences, "The sources did not run out: the run was aborted.")
	case !a.RanOut:
		sentences = append(sentences, "The sources did not run out.")
	}
	return strings.Join(sentences, " ")
}

func (a Account) repeatWords() string {
	var parts []string
	for _, r := range a.Repeats {
		if r.Untold {
			parts = append(parts, "an unknown number by "+printable.Clip(r.Bolt, 60))
		} else if r.Messages+r.Perhaps > 0 {
			parts = append(parts, r.figure()+" by "+printable.Clip(r.Bolt, 60))
		}
	}
	return cmp.Or(plain.List(parts), "none")
}

func (r Repeat) figure() string {
	switch {
	case r.Untold:
		return "unknown"
	case r.Perhaps > 0:
		return plain.Number(r.Messages) + " to " + plain.Number(r.Messages+r.Perhaps)
	}
	return plain.Number(r.Messages)
}
