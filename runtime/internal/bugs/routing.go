package bugs

import (
	"slices"
	"sync/atomic"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/grouping"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

// rememberedKeys bounds splitKey's memory on a stream whose keys never repeat.
const rememberedKeys = 10_000

// mistake returns the wrong tasks for a tuple, or false to wait for another.
type mistake func(right []int, payload []byte) (wrong []int, possible bool)

// erringChooser makes its mistake unless a chooser of the worker has made one.
type erringChooser struct {
	grouping.Chooser
	mistake mistake
	erred   *atomic.Bool
}

func (c erringChooser) Choose(dst []int, payload []byte, direct int, local func(int) bool) ([]int, error) {
	all, err := c.Chooser.Choose(dst, payload, direct, local)
	if right := all[len(dst):]; len(right) > 0 && !c.erred.Load() {
		if wrong, possible := c.mistake(right, payload); possible && !c.erred.Swap(true) {
			return append(dst, wrong...), err
		}
	}
	return all, err
}

// misroute gives each of a worker's choosers a mistake of its own.
func misroute(newMistake func(layout.Subscription) mistake) core.Parts {
	erred := new(atomic.Bool)
	return core.Parts{Chooser: func(sub layout.Subscription, sound grouping.Chooser) grouping.Chooser {
		return erringChooser{sound, newMistake(sub), erred}
	}}
}

func repeatedTarget(*layout.Layout) core.Parts {
	return misroute(func(layout.Subscription) mistake {
		return func(right []int, _ []byte) ([]int, bool) { return slices.Concat(right, right[:1]), true }
	})
}

func skippedSubscriber(*layout.Layout) core.Parts {
	return misroute(func(sub layout.Subscription) mistake {
		return func([]int, []byte) ([]int, bool) { return nil, owedEveryTuple(sub) }
	})
}

func splitKey(*layout.Layout) core.Parts {
	return misroute(func(sub layout.Subscription) mistake {
		seen := map[string]bool{}
		return func(right []int, payload []byte) ([]int, bool) {
			if !sharedByKey(sub) {
				return nil, false
			}
			key, tasks := string(values.AppendKey(nil, payload, sub.Key)), sub.To.Tasks
			if seen[key] {
				return []int{tasks[(slices.Index(tasks, right[0])+1)%len(tasks)]}, true
			}
			if len(seen) < rememberedKeys {
				seen[key] = true
			}
			return nil, false
		}
	})
}

// misplacedTask takes all bolt tasks, since any one of them might get no tuple.
func misplacedTask(l *layout.Layout) core.Parts {
	return core.Parts{Local: func(task int, _ bool) bool { return !l.ComponentOf(task).Spout }}
}

func zombieTask(l *layout.Layout) core.Parts {
	return core.Parts{Local: func(task int, running bool) bool { return running && !l.ComponentOf(task).Spout }}
}
