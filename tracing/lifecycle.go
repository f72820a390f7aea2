package tracing

import (
	"encoding/json"

	"github.com/stormproof/stormproof/internal/contract"
)

func (r *Recorder) recordStart(p Process, topology []byte) {
	attrs := []attr{{key: keyContract, number: contract.Version}, {key: keyTopology, text: string(topology)}}
	if p.Joined != "" {
		attrs = append(attrs, attr{key: keyJoined, text: readable(p.Joined)})
	}
	if len(p.Lacks) > 0 {
		lacks := attr{key: keyLacks}
		for _, lack := range p.Lacks {
			lacks.text += readable(string(lack)) + " "
		}
		attrs = append(attrs, lacks)
	}
	r.start = r.record(&event{variant: variant{op: opStart, label: p.Worker}, attrs: attrs})
}

// Assign records that the process adopts an assignment: the tasks of each
// process, by process id.
func (r *Recorder) Assign(epoch int64, tasks map[string][]int) {
	assignment, _ := json.Marshal(listsOrEmpty(tasks)) // strings and ints always marshal
	r.record(&event{
		variant: variant{op: opAssign},
		parent:  r.start,
		attrs:   []attr{{key: keyEpoch, number: epoch}, {key: keyAssignment, text: string(assignment)}},
	})
}

// Error records that a task's code panicked or its child process died.
func (r *Recorder) Error(task int, reason string) {
	r.record(&event{variant: variant{op: opError, task: task}, parent: r.start, attrs: []attr{reasonAttr(reason)}})
}

// Reap records that a dead process's journal ends with span number lastSeq.
func (r *Recorder) Reap(process string, lastSeq int64) {
	r.record(&event{
		variant: variant{op: opReap},
		parent:  r.start,
		attrs:   []attr{{key: keyProcess, text: readable(process)}, {key: keyLastSeq, number: lastSeq}},
	})
}

// Fault records a fault that was injected on purpose.
func (r *Recorder) Fault(spec string) {
	r.record(&event{variant: variant{op: opFault}, parent: r.start, attrs: []attr{reasonAttr(spec)}})
}
