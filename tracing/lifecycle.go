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
	r.start = r.record(variant{op: opStart, label: p.Worker}, noParent, 0, attrs...)
}

// Assign records that the process adopts an assignment: the tasks of each
// process, by process id.
func (r *Recorder) Assign(epoch int64, tasks map[string][]int) {
	assignment, _ := json.Marshal(listsOrEmpty(tasks)) // strings and ints always marshal
	attrs := r.peers.name([]attr{{key: keyEpoch, number: epoch}, {key: keyAssignment, text: string(assignment)}})
	r.record(variant{op: opAssign}, &r.start, 0, attrs...)
}

// Reap records that a dead process's journal ends with span number lastSeq.
func (r *Recorder) Reap(process string, lastSeq int64) {
	r.record(variant{op: opReap}, &r.start, 0, attr{key: keyProcess, text: readable(process)}, attr{key: keyLastSeq, number: lastSeq})
}

// Fault records a fault that was injected on purpose.
func (r *Recorder) Fault(spec string) { r.FaultAt("", spec) }

// FaultAt is [Recorder.Fault] for one that is aimed at a process, unless that is empty.
func (r *Recorder) FaultAt(process, spec string) {
	attrs := []attr{reasonAttr(spec)}
	if process != "" {
		attrs = append(attrs, attr{key: keyProcess, text: readable(process)})
	}
	r.record(variant{op: opFault}, &r.start, 0, attrs...)
}

// Stop records the process's last span, writes everything out and closes the
// file, if there is one. Spans given to the Recorder afterwards are not kept.
func (r *Recorder) Stop(reason StopReason) error { return r.StopFor(reason, "") }

// StopFor is [Recorder.Stop] with a cause in words, such as who aborted the run and why.
func (r *Recorder) StopFor(reason StopReason, cause string) error {
	r.closing.Do(func() {
		r.marks.end()
		attrs := r.peers.name(nil)
		if cause != "" {
			attrs = append(attrs, attr{key: keyCause, text: readable(cause)})
		}
		r.record(variant{op: opStop, label: string(reason)}, &r.start, 0, attrs...)
		r.closeErr = r.close()
	})
	return r.closeErr
}
