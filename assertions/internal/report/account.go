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
	// Done, Rejected, Owed, Lost and Open count messages. On incomplete evidence none counts as owed or lost.
	Done     int `json:"done"`
	Rejected int `json:"rejected"`
	Owed     int `json:"owed"`
	Lost     int `json:"lost"`
	Open     int `json:"open"`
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

	// endless is set for consumers, whose sources are not expected to run out.
	endless bool
	// going is set if nothing is missing but what the run has yet to record.
	going bool
}

// Fates counts copies by what became of them.
type Fates struct {
	Done     int `json:"done"`
	Rejected int `json:"rejected"`
	Lost     int `json:"lost"`
	Open     int `json:"open"`
}

// Repeat counts the messages of which a bolt was handed more than one attempt, or that a consumer fetched twice.
type Repeat struct {
	Bolt     string `json:"bolt"`
	Messages int    `json:"messages"`
	// Perhaps counts further ones that came again with the same id or values, from a spout without unique ids.
	Perhaps int `json:"perhaps"`
	// Untold is set if there may be any number more, since the run has replays and the bolt got untracked copies.
	Untold bool `json:"untold,omitempty"`
	// KeyedState is set if the bolt has that. Whether it holds each tuple once all the same is for applied-once to say.
	KeyedState bool `json:"keyed_state,omitempty"`
}

// work counts messages, and the copies outside every tree, by their fates.
type work struct {
	messages, copies [graph.Fates]int64
	tracked, roots   int
}

// plus adds those in view. While a run goes on, what may yet be made good is open.
func (w work) plus(g *graph.Graph) work {
	unsure := func(fate graph.Fate, shownBy func() int32) graph.Fate {
		if g.Going && !g.Closing() && (fate == graph.Owed || fate == graph.Lost && !g.Ripe(shownBy())) {
			return graph.Open
		}
		return fate
	}
	for message := range g.Messages() {
		w.messages[unsure(g.FateOf(message), func() int32 { return g.LossShownBy(message) })]++
		w.tracked++
	}
	for range g.Refused() {
		w.messages[graph.Open]++
	}
	for c, fate := range g.Loose() {
		w.copies[unsure(fate, func() int32 { return g.CopyLossShownBy(c) })]++
	}
	for e := range g.Emits() {
		if e.IsRoot {
			w.roots++
		}
	}
	for n := 0; n < len(g.Partitions) && !g.Closing(); n++ { // a partition has its own past
		p := g.Partitions[n]
		w.messages[graph.Done] += p.Records[graph.Done]
		w.messages[graph.Rejected] += p.Records[graph.Rejected]
		for _, s := range p.Rootless {
			w.messages[unsure(s.Fate(), func() int32 { return g.LeftBehindBy(s) })] += s.Len()
		}
	}
	return w
}

func account(g *graph.Graph, w work) Account {
	m, c := proved(g, w.messages), proved(g, w.copies)
	a := Account{
		Done: m[graph.Done], Rejected: m[graph.Rejected], Owed: m[graph.Owed], Lost: m[graph.Lost], Open: m[graph.Open],
		Untracked: Fates{Done: c[graph.Done], Rejected: c[graph.Rejected], Lost: c[graph.Lost], Open: c[graph.Open]},
		Repeats:   []Repeat{}, RanOut: g.Finished(), Complete: g.Complete() && !g.Going, endless: g.IsConsumer(), going: g.Going && g.SoundUntilNow(),
	}
	if g.Topology != nil {
		for number, repeats := range g.Repeats() {
			if bolt := g.Topology.Components[number]; bolt.IsBolt() {
				a.Repeats = append(a.Repeats, Repeat{bolt.ID, repeats.Surely, repeats.Perhaps, repeats.Untold, bolt.HasKeyedState()})
			} else if bolt.IsConsumer() {
				a.Repeats = append(a.Repeats, Repeat{Bolt: bolt.ID, Messages: refetched(g)})
			}
		}
	}
	a.Text = a.words(g.Aborted())
	return a
}

// proved leaves open what only complete evidence could show.
func proved(g *graph.Graph, counts [graph.Fates]int64) (shown [graph.Fates]int) {
	for fate := range graph.Fates {
		if (fate == graph.Lost || fate == graph.Owed) && !g.Complete() && (!g.Going || !g.SoundUntilNow()) {
			shown[graph.Open] += int(counts[fate])
		} else {
			shown[fate] += int(counts[fate])
		}
	}
	return shown
}

func refetched(g *graph.Graph) (n int) {
	for _, p := range g.Partitions {
		n += int(p.Refetched)
	}
	return n
}

// Total sums the accounts of runs. Bolts of one name count as one.
func Total(runs []Run) Account {
	total, aborted := Account{Repeats: []Repeat{}, RanOut: true, Complete: len(runs) > 0, endless: true}, false
	positions, sound := map[string]int{}, len(runs) > 0
	for _, run := range runs {
		a, loose := run.Account, &total.Untracked
		total.Done, total.Lost, total.Open = total.Done+a.Done, total.Lost+a.Lost, total.Open+a.Open
		loose.Done, loose.Lost, loose.Open = loose.Done+a.Untracked.Done, loose.Lost+a.Untracked.Lost, loose.Open+a.Untracked.Open
		total.Rejected, total.Owed, loose.Rejected = total.Rejected+a.Rejected, total.Owed+a.Owed, loose.Rejected+a.Untracked.Rejected
		total.endless, sound = total.endless && a.endless, sound && (a.Complete || a.going)
		total.RanOut, total.Complete, aborted = total.RanOut && a.RanOut, total.Complete && a.Complete, aborted || run.Aborted
		for _, repeat := range a.Repeats {
			if _, known := positions[repeat.Bolt]; !known {
				positions[repeat.Bolt], total.Repeats = len(total.Repeats), append(total.Repeats, Repeat{Bolt: repeat.Bolt, KeyedState: repeat.KeyedState})
			}
			sum := &total.Repeats[positions[repeat.Bolt]]
			sum.Messages, sum.Perhaps, sum.Untold = sum.Messages+repeat.Messages, sum.Perhaps+repeat.Perhaps, sum.Untold || repeat.Untold
		}
	}
	total.going = sound && !total.Complete
	total.Text = total.words(aborted)
	return total
}

func (a Account) words(aborted bool) string {
	loose, tracked := a.Untracked, a.Done+a.Rejected+a.Owed+a.Lost+a.Open > 0
	var sentences []string
	if tracked || loose == (Fates{}) {
		sentences = append(sentences, fmt.Sprintf("%s done, %s%s%s lost, %s open.",
			plain.Count(a.Done, "message"), ifAny(a.Rejected, "rejected"), ifAny(a.Owed, "owed"), plain.Number(a.Lost), plain.Number(a.Open)))
	}
	if loose != (Fates{}) {
		sentences = append(sentences, fmt.Sprintf("%s delivered, %s%s lost, %s open.",
			plain.Count(loose.Done, "untracked copy"), ifAny(loose.Rejected, "rejected"), plain.Number(loose.Lost), plain.Number(loose.Open)))
	}
	if tracked && a.endless {
		sentences = append(sentences, "Fetched more than once: "+a.repeatWords()+".")
	} else if tracked {
		sentences = append(sentences, "Handled more than once: "+a.repeatWords()+".")
	}
	switch {
	case a.going:
	case !a.Complete:
		sentences = append(sentences, "Evidence is missing, so these figures may be wrong.")
	case aborted:
		sentences = append(sentences, "The sources did not run out: the run was aborted.")
	case !a.RanOut && !a.endless:
		sentences = append(sentences, "The sources did not run out.")
	}
	return strings.Join(sentences, " ")
}

func ifAny(n int, fate string) string {
	if n == 0 {
		return ""
	}
	return plain.Number(n) + " " + fate + ", "
}

func (a Account) repeatWords() string {
	var parts []string
	for _, r := range a.Repeats {
		if r.Untold {
			parts = append(parts, "an unknown number by "+printable.Clip(r.Bolt, 60))
		} else if r.Messages+r.Perhaps > 0 {
			part := r.figure() + " by " + printable.Clip(r.Bolt, 60)
			if r.KeyedState {
				part += " (which has keyed state)"
			}
			parts = append(parts, part)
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
