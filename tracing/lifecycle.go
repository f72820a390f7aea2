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
	attrs = withTexts(withTexts(attrs, keyLacks, p.Lacks), keyPeers, p.Peers)
	r.peers.begin(p)
	r.start = r.record(&event{variant: variant{op: opStart, label: p.Worker}, attrs: attrs})
}

// Assign records that the process adopts an assignment: the tasks of each
// process, by process id.
func (r *Recorder) Assign(epoch int64, tasks map[string][]int) {
	assignment, _ := json.Marshal(listsOrEmpty(tasks)) // strings and ints always marshal
	r.record(&event{
		variant: variant{op: opAssign},
		parent:  r.start,
		attrs:   r.peers.name([]attr{{key: keyEpoch, number: epoch}, {key: keyAssignment, text: string(assignment)}}),
	})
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
func (r *Recorder) Fault(spec string) { r.FaultAt("", spec) }

// FaultAt is [Recorder.Fault] for one that is aimed at a process, unless that is empty.
func (r *Recorder) FaultAt(process, spec string) {
	attrs := []attr{reasonAttr(spec)}
	if process != "" {
		attrs = append(attrs, attr{key: keyProcess, text: readable(process)})
	}
	r.record(&event{variant: variant{op: opFault}, parent: r.start, attrs: attrs})
}

// Stop records the process's last span, writes everything out and closes the
// file, if there is one. Spans given to the Recorder afterwards are not kept.
func (r *Recorder) Stop(reason StopReason) error { return r.StopFor(reason, "") }

// StopFor is [Recorder.Stop] with a cause in words, such as who aborted the run and why.
func (r *Recorder) StopFor(reason StopReason, cause string) error {
	r.closing.Do(func() {
		attrs := r.peers.name(nil)
		if cause != "" {
			attrs = append(attrs, attr{key: keyCause, text: readable(cause)})
		}
		r.record(&event{variant: variant{op: opStop, label: string(reason)}, parent: r.start, attrs: attrs})
		r.closeErr = r.close()
	})
	return r.closeErr
}
