package control

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func numbered(sizes ...int) (components [][]int, count int) {
	for _, size := range sizes {
		var tasks []int
		for range size {
			count++
			tasks = append(tasks, count)
		}
		components = append(components, tasks)
	}
	return components, count
}

func placed(components [][]int, before *Assignment, processes ...int) *Assignment {
	a := &Assignment{}
	for _, process := range processes {
		a.Hosts = append(a.Hosts, Host{Process: fmt.Sprint(process)})
	}
	place(components, a.Hosts, before)
	return a
}

func counts(a *Assignment, tasks []int) (perHost []int) {
	for _, host := range a.Hosts {
		perHost = append(perHost, len(slices.DeleteFunc(slices.Clone(host.Tasks), func(task int) bool { return !slices.Contains(tasks, task) })))
	}
	return perHost
}

func moves(from, to *Assignment) (moved int) {
	for _, host := range to.Hosts {
		i := slices.IndexFunc(from.Hosts, func(h Host) bool { return h.Process == host.Process })
		for _, task := range host.Tasks {
			if i < 0 || !slices.Contains(from.Hosts[i].Tasks, task) {
				moved++
			}
		}
	}
	return moved
}

func TestPlacementIsWholeEvenAndSticky(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		sizes := make([]int, 1+random.IntN(6))
		for i := range sizes {
			sizes[i] = 1 + random.IntN(7)
		}
		components, count := numbered(sizes...)
		var before *Assignment
		for range 4 {
			processes := random.Perm(7)[:1+random.IntN(7)]
			a := placed(components, before, processes...)
			if err := a.check(count); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			for _, tasks := range append(components, slices.Concat(components...)) {
				if perHost := counts(a, tasks); slices.Max(perHost)-slices.Min(perHost) > 1 {
					t.Fatalf("seed %d: tasks %v are spread %v", seed, tasks, perHost)
				}
			}
			if moved := moves(a, placed(components, a, processes...)); moved > 0 {
				t.Fatalf("seed %d: %d tasks moved though the hosts are the same", seed, moved)
			}
			before = a
		}
	}
}

// Storm's testExecutorAssignments, with workers for executors.
func TestStormExecutorAssignments(t *testing.T) {
	five, _ := numbered(5)
	if got := counts(placed(five, nil, 1, 2, 3), five[0]); !slices.Equal(got, []int{2, 2, 1}) {
		t.Errorf("5 tasks on 3 workers split %v", got)
	}
	two, _ := numbered(2)
	if got := counts(placed(two, nil, 1, 2, 3, 4, 5, 6, 7, 8), two[0]); !slices.Equal(got, []int{1, 1, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("2 tasks on 8 workers split %v", got)
	}
}

func TestOnlyTheTasksThatMustMoveDo(t *testing.T) {
	subscription, _ := numbered(3, 2, 1)
	three := placed(subscription, nil, 1, 2, 3)
	for _, processes := range [][]int{{1, 2}, {1, 3}, {2, 3}} {
		if moved := moves(three, placed(subscription, three, processes...)); moved != 2 {
			t.Errorf("%d tasks moved to survivors %v; the dead worker had 2", moved, processes)
		}
	}
	if moved := moves(three, placed(subscription, three, 1, 2, 3, 4)); moved != 1 {
		t.Errorf("%d tasks moved for a fourth worker", moved)
	}
}
