package control

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Version orders assignments. Two proposers may use one epoch while they cannot
// see each other.
type Version struct {
	Epoch    int64
	Proposer string
}

// After reports whether v replaces other.
func (v Version) After(other Version) bool {
	return cmp.Or(cmp.Compare(v.Epoch, other.Epoch), cmp.Compare(v.Proposer, other.Proposer)) > 0
}

// Rank is higher for a later epoch, and nearly always tells two versions apart.
func (v Version) Rank() uint64 {
	return uint64(v.Epoch)<<32 | uint64(crc32.ChecksumIEEE([]byte(v.Proposer)))
}

// Assignment gives every task to one process. It never changes.
type Assignment struct {
	Version
	// Hosts are oldest first. The first one decides when the run ends.
	Hosts []Host
}

// Host is a process and its tasks, of which it may have none.
type Host struct {
	Process string
	// Addr is where it takes links, for those who have not heard its gossip yet.
	Addr  string
	Tasks []int
}

func (a *Assignment) includes(process string) bool {
	return slices.ContainsFunc(a.Hosts, func(h Host) bool { return h.Process == process })
}

// check guards against an assignment from a faulty peer.
func (a *Assignment) check(taskCount int) error {
	var tasks []int
	processes := map[string]bool{}
	for _, host := range a.Hosts {
		tasks, processes[host.Process] = append(tasks, host.Tasks...), true
	}
	slices.Sort(tasks)
	whole := len(tasks) == taskCount && len(processes) == len(a.Hosts)
	for i, task := range tasks {
		whole = whole && task == i+1
	}
	if !whole {
		return fmt.Errorf("assignment %d does not give each of %d tasks to one process", a.Epoch, taskCount)
	}
	return nil
}

// FirstPlacement returns each worker's tasks in a run's first assignment, in the order of their names.
func FirstPlacement(components [][]int, workers int) (tasks [][]int) {
	hosts := make([]Host, workers)
	for h := range hosts {
		hosts[h].Process = strconv.Itoa(h)
	}
	place(components, hosts, nil)
	for _, host := range hosts {
		tasks = append(tasks, host.Tasks)
	}
	return tasks
}

// placeByName does not let the order of joining decide who gets which tasks. w2 comes before w10.
func placeByName(components [][]int, hosts []Host, before *Assignment) {
	byName := slices.SortedStableFunc(slices.Values(hosts), func(a, b Host) int {
		x, y := rundir.WorkerOf(a.Process), rundir.WorkerOf(b.Process)
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
	place(components, byName, before)
	for _, placed := range byName {
		hosts[slices.IndexFunc(hosts, func(h Host) bool { return h.Process == placed.Process })] = placed
	}
}

// HostOf returns the process that has a task.
func (a *Assignment) HostOf(task int) string {
	return a.Hosts[slices.IndexFunc(a.Hosts, func(h Host) bool { return slices.Contains(h.Tasks, task) })].Process
}

// place shares the components' tasks among hosts. Hosts' task counts differ by
// at most one, over all and within each component. Within those bounds a task
// stays where before, which may be nil, has it.
func place(components [][]int, hosts []Host, before *Assignment) {
	was := map[int]string{}
	if before != nil {
		for _, host := range before.Hosts {
			for _, task := range host.Tasks {
				was[task] = host.Process
			}
		}
	}
	for c, shares := range shareOut(components, hosts, was) {
		var homeless []int
		for _, task := range components[c] {
			h := slices.IndexFunc(hosts, func(h Host) bool { return h.Process == was[task] })
			if h >= 0 && shares[h] > 0 {
				hosts[h].Tasks, shares[h] = append(hosts[h].Tasks, task), shares[h]-1
			} else {
				homeless = append(homeless, task)
			}
		}
		for h := (components[c][0] - 1) % len(hosts); len(homeless) > 0; h = (h + 1) % len(hosts) {
			if shares[h] > 0 {
				hosts[h].Tasks, shares[h], homeless = append(hosts[h].Tasks, homeless[0]), shares[h]-1, homeless[1:]
			}
		}
	}
	for _, host := range hosts {
		slices.Sort(host.Tasks)
	}
}

// shareOut returns how many tasks of each component each host gets. All get the
// same, but for the component's remainder: its extras, at most one to a host.
func shareOut(components [][]int, hosts []Host, was map[int]string) [][]int {
	n := len(hosts)
	extra := make([][]bool, len(components))
	keeps := make([][]bool, len(components)) // an extra there saves a move
	load := make([]int, n)
	give := func(c, h int) { extra[c][h], load[h] = true, load[h]+1 }
	owed := make([]int, len(components))
	for c, tasks := range components {
		extra[c], keeps[c], owed[c] = make([]bool, n), make([]bool, n), len(tasks)%n
		had := map[string]int{}
		for _, task := range tasks {
			had[was[task]]++
		}
		for h, host := range hosts {
			if keeps[c][h] = had[host.Process] > len(tasks)/n; keeps[c][h] && owed[c] > 0 {
				give(c, h)
				owed[c]--
			}
		}
	}
	for c := range components {
		for range owed[c] {
			lightest := -1
			for h := range hosts {
				if !extra[c][h] && (lightest < 0 || load[h] < load[lightest]) {
					lightest = h
				}
			}
			give(c, lightest)
		}
	}
	// A host with two extras more than another has one that the other lacks.
	for slices.Max(load)-slices.Min(load) > 1 {
		from, to := slices.Index(load, slices.Max(load)), slices.Index(load, slices.Min(load))
		moved := -1
		for c := range components {
			if extra[c][from] && !extra[c][to] && (moved < 0 || keeps[c][to] || !keeps[c][from]) {
				moved = c
			}
		}
		extra[moved][from], load[from] = false, load[from]-1
		give(moved, to)
	}

	shares := make([][]int, len(components))
	for c, tasks := range components {
		shares[c] = make([]int, n)
		for h := range hosts {
			if shares[c][h] = len(tasks) / n; extra[c][h] {
				shares[c][h]++
			}
		}
	}
	return shares
}
