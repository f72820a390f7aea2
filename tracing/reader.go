package tracing

import (
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/contract"
)

// Partition is one ordered log of a source, in which each record has an offset.
// Topic and ID together tell it from its component's others.
type Partition struct {
	Topic, ID string
	// System, such as "kafka", and the consumer Group are for people, and may be empty.
	System, Group string
}

// String returns the partition's name in verdicts, such as "orders/3".
func (p Partition) String() string {
	if p.Topic == "" {
		return p.ID
	}
	return p.Topic + "/" + p.ID
}

var operationTypes = map[op]string{opFetch: "receive", opDone: "process", opCommit: "settle"}

// describe adds the partition to a shape. A root gets only its name, since there are so many.
func (p Partition) describe(s *shape) {
	name := distinct(p.String())
	if s.attrs = append(s.attrs, attr{key: keyPartition, text: name}); s.op == opEmit {
		return
	}
	if s.name = ops[s.op].name + " " + name; s.op == opDone && s.label != "" {
		s.name = "reject " + name
	}
	if p.System == "" {
		return
	}
	if s.op == opFetch || s.op == opCommit {
		s.kind = trace.SpanKindClient
	}
	for _, a := range []attr{
		{key: keySystem, text: p.System}, {key: keyGroup, text: p.Group}, {key: keyDestination, text: p.Topic},
		{key: keyDestinationPartition, text: p.ID}, {key: keyOperationName, text: ops[s.op].name}, {key: keyOperationType, text: operationTypes[s.op]},
	} {
		if a.text = readable(a.text); a.text != "" {
			s.attrs = append(s.attrs, a)
		}
	}
}

// Reader records how one task reads one partition. Its methods are for one
// goroutine at a time.
type Reader struct {
	pen             *pen
	task, partition int
	system          string
	series
}

// Reader returns the means to record a task's reading of a partition.
func (p *pen) Reader(task int, of Partition) *Reader {
	return &Reader{pen: p, task: task, partition: p.recorder.catalog.numberOf(of), system: of.System}
}

// Resume records that reading begins at offset, and that a reader which came
// now would begin there too: it is the committed position, or the start of a log without one.
func (r *Reader) Resume(offset int64) {
	r.head = Span{}
	r.record(opResume, contract.ResumeStored, offset)
}

// Jump is [Reader.Resume] for any other offset, as after a seek or at the end of a log.
func (r *Reader) Jump(offset int64) {
	r.head = Span{}
	r.record(opResume, contract.ResumeChosen, offset)
}

// Fetch records that the source gave count records, at offset and those that
// follow it, and none between the last fetch and these. With a count of 0 it says only the latter.
// Flush before they are worked on.
func (r *Reader) Fetch(offset, count int64) {
	if r.system == "" {
		r.record(opFetch, "", offset, attr{key: keyCount, number: count})
	} else {
		r.record(opFetch, "", offset, attr{key: keyCount, number: count}, attr{key: keyBatchCount, number: count})
	}
}

// Done records that count records, which were no roots, are finished.
func (r *Reader) Done(offset, count int64) {
	r.record(opDone, "", offset, attr{key: keyCount, number: count})
}

// Reject records that a record is set aside on purpose.
func (r *Reader) Reject(offset int64, reason string) {
	r.record(opDone, contract.OutcomeRejected, offset, attr{key: keyCount, number: 1}, reasonAttr(reason))
}

// Commit records that the source is about to be told to resume at offset from now
// on. Flush before it is.
func (r *Reader) Commit(offset int64) { r.record(opCommit, "", offset) }

func (r *Reader) record(op op, label string, offset int64, more ...attr) {
	attrs := [4]attr{{key: keyOffset, number: offset}}
	n := 1 + copy(attrs[1:], more)
	if r.system == "kafka" {
		attrs[n], n = attr{key: keyKafkaOffset, number: offset}, n+1
	}
	r.add(r.pen, variant{op: op, task: r.task, label: label, partition: r.partition}, attrs[:n]...)
}
