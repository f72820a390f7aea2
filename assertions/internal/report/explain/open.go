package explain

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
)

var (
	ambiguousIDs = Hint{
		"Some messages failed and others like them were done, and the spout does not say that its ids tell one message from another.",
		"If each message has an id of its own, which its replays keep, declare that (unique_ids). If not, give it one.",
	}
	stoppedEarly = Hint{
		"The run was stopped before its sources ran out, with messages that were neither done nor given up. Their spout may not replay at all.",
		"Let the run go on until the replays are through, or mend the spout. If such messages may be left, give --allow nothing-open.",
	}
	heldUntracked = Hint{
		"A bolt did not answer some untracked copies, so it may not have finished them.",
		"Emit with a message id and anchors, and ack every input. If such copies may be lost, give --allow nothing-lost --allow nothing-open.",
	}
	diedUnrecorded = Hint{
		"A task was cut off whose tuples nobody is known to send again.",
		"Emit with a message id and anchors. If the spout's source sends again whatever was not acked, under the same ids, declare it durable.",
	}
	// OffsetsUnread is for a position beyond all that was read.
	OffsetsUnread = Hint{
		"A reader skipped ahead, retention deleted records before they were read, or a member of the group recorded nothing or into another folder.",
		"Give verify the spans of every member. Begin a new group at the start of the log, and keep records for longer than a reader may be away.",
	}
	standings = map[graph.Standing]Hint{
		graph.PassedByOther: OffsetsUnread,
		graph.Vanished: {
			"Records that one reader left unfinished were not there for the next.",
			"If the topic is compacted, newer records with their keys replaced them: give --allow nothing-open. If not, see where the reader begins.",
		},
		graph.Unanchored: {
			"Records were left unfinished, and the reader had begun at an offset of its own choice, such as the end of the log.",
			"Begin at the committed offset, or at the start of the log. Or finish what was fetched before stopping.",
		},
	}
	windowsClosed = Hint{
		"The run was judged window by window, and spans that had been let go turned out to be needed.",
		"Run verify on the files, which reads them again whole if it must, or give it --whole. Have the spans sent sooner and in order.",
	}
	// KeysForgotten is for a grouping whose keys have no end.
	KeysForgotten = Hint{
		"The run has more different keys than are remembered while it is judged window by window.",
		"Run verify on the files, which reads them again whole if it must. For a run without end, give --allow grouping.",
	}
	noneFinished = Hint{"No instance said of any record that it was done.", "Call Done for each record, once its work is safe."}
	// ClocksDiffer is for an order that only clocks could tell.
	ClocksDiffer = Hint{
		"The engine records no receipts, and its workers' clocks probably differ, so whether each ack came in time cannot be told.",
		"Synchronise the clocks, or vouch for how far they differ with --max-skew.",
	}
)

// WhyOpen says why work was left open. Missing evidence has its own hints.
func WhyOpen(g *graph.Graph) (hints []Hint) {
	if stop := g.Abort(); stop != none {
		t := rules.Teller{Graph: g}
		return []Hint{{"The run was aborted" + t.CauseOf(stop) + ".", "Mend what ended the run, and run it again."}}
	}
	if !g.Complete() {
		return nil
	}
	add := func(hint Hint) {
		if !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	for message := range g.Messages() {
		if g.FateOf(message) == graph.Open && g.HasLookAlike(message) {
			add(ambiguousIDs)
		} else if s := g.StretchOf(message); s != nil && g.FateOf(message) == graph.Open && s.Fate() == graph.Open {
			add(standings[s.Standing])
		} else if g.FateOf(message) == graph.Open {
			add(stoppedEarly)
		}
	}
	for _, p := range g.Partitions {
		for _, s := range p.Rootless {
			if s.Fate() == graph.Open {
				add(standings[s.Standing])
			}
		}
	}
	for _, fate := range g.Loose() {
		if fate == graph.Open {
			add(heldUntracked)
		}
	}
	for range g.Refused() {
		add(diedUnrecorded)
	}
	if len(g.Unrecorded()) > 0 {
		add(diedUnrecorded)
	}
	return hints
}
