package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/contract"
)

// Assignment gives tasks to processes. A nil Assignment gives none.
type Assignment struct {
	// tasks is as recorded, by process id.
	tasks map[string][]int64
	hosts map[int64]*Process
}

// Host returns the process that has the task, or nil.
func (a *Assignment) Host(task int64) *Process {
	if a == nil {
		return nil
	}
	return a.hosts[task]
}

// Tasks returns the tasks of a process.
func (a *Assignment) Tasks(p *Process) []int64 { return a.tasks[p.ID] }

func parseAssignment(text []byte) (*Assignment, error) {
	a := &Assignment{hosts: map[int64]*Process{}}
	if err := json.Unmarshal(text, &a.tasks); err != nil || a.tasks == nil {
		return nil, errors.New("it is not a JSON object of process ids and arrays of task ids")
	}
	for _, id := range slices.Sorted(maps.Keys(a.tasks)) {
		if id == "" {
			return nil, errors.New("a process id is empty")
		}
		for _, task := range a.tasks[id] {
			if _, twice := a.hosts[task]; twice {
				return nil, fmt.Errorf("task %d is in it twice", task)
			}
			a.hosts[task] = nil
		}
	}
	return a, nil
}

// bind finds the processes that the assignment names, present or not.
func (a *Assignment) bind(run *Run, by *Process) {
	for id, tasks := range a.tasks {
		host := run.mention(by, id, contract.AttrAssignment)
		for _, task := range tasks {
			a.hosts[task] = host
		}
	}
}
