package measure

import (
	"container/heap"
	"fmt"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
)

func (j *judge) count() Outcome {
	counts := j.emptyGroups()
	pending := map[int32]*settleHeap{}
	for e := range j.selected() {
		if group := j.groupOf(e.process.Worker, e.task); j.claim.Thing == expect.Pending {
			counts[group] = max(counts[group], j.pendingWith(e, pending))
		} else {
			counts[group]++
		}
	}
	if j.claim.Thing == expect.Repeats {
		j.addRepeats(counts)
	} else if j.countsFate() && j.seesRecords() {
		j.addRecords(counts)
	}
	groups := slices.Sorted(maps.Keys(counts))
	if len(groups) == 0 {
		return Outcome{Found: "there is no such " + j.claim.Per}
	}
	byCount := func(a, b string) int { return counts[a] - counts[b] }
	fewest, most := slices.MinFunc(groups, byCount), slices.MaxFunc(groups, byCount)
	least, greatest, c := counts[fewest], counts[most], j.claim
	slack := j.slack()
	if greatest+slack.more == 0 && c.AtLeast == nil && c.AtMost == nil {
		return Outcome{Found: "there is none to spread"}
	}
	outcome := Outcome{
		Holds: (c.AtLeast == nil || least >= *c.AtLeast) && (c.AtMost == nil || greatest <= *c.AtMost) &&
			(c.Spread == nil || greatest-least <= *c.Spread),
		Found: plain.Number(least),
	}
	if least != greatest {
		outcome.Found = fmt.Sprintf("from %s (%s) to %s (%s)", plain.Number(least), fewest, plain.Number(greatest), most)
	} else if c.Per != "" {
		outcome.Found += " each, over " + plain.Count(len(groups), c.Per)
	}
	if !slack.decides(c, least, greatest) {
		return Outcome{Unknown: true, Found: outcome.Found + " on record, but " + slack.why}
	}
	return outcome
}

func (j *judge) addRepeats(counts map[string]int) {
	for number, repeats := range j.Repeats() {
		if bolt := j.topology[number]; j.claim.Covers(bolt) && len(bolt.Tasks) > 0 {
			counts[j.groupOf("", bolt.Tasks[0])] += repeats.Surely
		}
	}
}

func (j *judge) groupOf(worker string, task int64) string {
	switch j.claim.Per {
	case "worker":
		return worker
	case "component":
		return j.componentOf(task)
	case "task":
		return fmt.Sprint("task ", task)
	}
	return ""
}

// emptyGroups has a zero for each group, since one that got nothing counts too.
func (j *judge) emptyGroups() map[string]int {
	counts := map[string]int{}
	if per := j.claim.Per; per == "" || per == "worker" {
		for _, worker := range j.workers() {
			if j.claim.Worker == "" || j.claim.Worker == worker {
				counts[j.groupOf(worker, 0)] = 0
			}
		}
		return counts
	}
	for _, component := range j.topology {
		for _, task := range component.Tasks {
			if j.claim.Covers(component) && (j.claim.Task == 0 || j.claim.Task == task) {
				counts[j.groupOf("", task)] = 0
			}
		}
	}
	return counts
}

// pendingWith returns how many selected roots of its task are unsettled once this one is emitted.
func (j *judge) pendingWith(root event, pending map[int32]*settleHeap) int {
	place := j.Shape(root.span).Place
	if pending[place] == nil {
		pending[place] = &settleHeap{}
	}
	settles := pending[place]
	for settles.Len() > 0 && (*settles)[0] < root.span {
		heap.Pop(settles)
	}
	settle := j.EmitAt(root.span).Settle
	if settle == graph.None {
		settle = j.Len()
	}
	heap.Push(settles, settle)
	return settles.Len()
}

// settleHeap holds the positions of settles to come, the first on top.
type settleHeap []int32

func (h settleHeap) Len() int           { return len(h) }
func (h settleHeap) Less(a, b int) bool { return h[a] < h[b] }
func (h settleHeap) Swap(a, b int)      { h[a], h[b] = h[b], h[a] }
func (h *settleHeap) Push(settle any)   { *h = append(*h, settle.(int32)) }

func (h *settleHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
