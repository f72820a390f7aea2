package tracing

import (
	"fmt"

	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/contract"
)

type op uint8

// The ops from opEmit on have a task.
const (
	opStart op = iota
	opAssign
	opReap
	opFault
	opMark
	opStop
	opEmit
	opTransfer
	opAck
	opFail
	opDrop
	opSettle
	opGiveUp
	opError
	opStrayAnswer
	opStrayAnchor
	opBurst
	opRefusal
	opResume
	opFetch
	opDone
	opCommit
	opRestore
	opApply
	opStore
)

// ops gives each op its name, and the attribute that its label fills.
var ops = [...]struct {
	name  string
	label key
}{
	opStart:    {contract.OpStart, keyWorker},
	opAssign:   {contract.OpAssign, noKey},
	opReap:     {contract.OpReap, noKey},
	opFault:    {contract.OpFault, noKey},
	opMark:     {contract.OpMark, noKey},
	opStop:     {contract.OpStop, keyReason},
	opEmit:     {contract.OpEmit, keyStream},
	opTransfer: {contract.OpTransfer, keyTransport},
	opAck:      {contract.OpAck, keyOutcome},
	opFail:     {contract.OpFail, keyOutcome},
	opDrop:     {contract.OpDrop, keyReason},
	opSettle:   {contract.OpSettle, keyOutcome},
	opGiveUp:   {contract.OpGiveUp, noKey},
	opError:    {contract.OpError, keyOutcome},

	opStrayAnswer: {contract.OpStrayAnswer, noKey},
	opStrayAnchor: {contract.OpStrayAnchor, noKey},
	opBurst:       {contract.OpBurst, noKey},
	opRefusal:     {contract.OpRefusal, noKey},

	opResume: {contract.OpResume, keyReason},
	opFetch:  {contract.OpFetch, noKey},
	opDone:   {contract.OpDone, keyOutcome},
	opCommit: {contract.OpCommit, noKey},

	opRestore: {contract.OpRestore, keyOutcome},
	opApply:   {contract.OpApply, keyOutcome},
	opStore:   {contract.OpStore, keyOutcome},
}

// variant is the part of an event that recurs, and so selects a shape.
type variant struct {
	op           op
	task, source int
	label        string
	// partition counts through catalog.partitions from 1, or is 0.
	partition int
}

// shape is all that the spans of one variant have in common.
type shape struct {
	variant
	// service indexes catalog.services.
	service int
	name    string
	kind    trace.SpanKind
	failed  bool
	// remote says that the parent is known to be in another process.
	remote bool
	attrs  []attr
	// hex is the attribute, if any, that each such span has 16 hex digits for.
	hex key
	// template is the span as OTLP, and these are places in it.
	template     []byte
	hexAt, seqAt int
}

func (c *catalog) newShape(v variant) *shape {
	service := 0 // the topology itself
	if v.op >= opEmit {
		service = c.serviceOf[v.task]
	}
	label := readable(v.label)
	s := &shape{variant: v, service: service, name: spanName(v, label), kind: trace.SpanKindInternal}
	s.attrs = []attr{{key: keyOp, text: ops[v.op].name}}
	if v.op >= opEmit {
		s.attrs = append(s.attrs, attr{key: keyTask, number: int64(v.task)})
	}
	if service != 0 && c.oneResource {
		s.attrs = append(s.attrs, attr{key: keyComponent, text: c.services[service]})
	}
	if key := ops[v.op].label; key != noKey && (key != keyOutcome || label != "") {
		s.attrs = append(s.attrs, attr{key: key, text: label})
	}
	if v.partition != 0 {
		c.partition(v.partition).describe(s)
	}
	switch v.op {
	case opEmit:
		s.kind, s.hex = trace.SpanKindProducer, keyDigest
	case opTransfer:
		s.kind, s.remote, s.hex = trace.SpanKindConsumer, label == transportTCP, keyDigest
	case opSettle:
		if s.failed = label != string(Acked); !c.lacksReceipts && (!s.failed || label == string(TimedOut)) {
			s.hex = keyReceipt
		}
	case opRestore, opStore:
		s.hex = keyDigest
	case opFail, opDrop, opGiveUp, opError, opStrayAnswer, opStrayAnchor:
		s.failed = true
	}
	encodeTemplate(s)
	return s
}

func spanName(v variant, label string) string {
	name := ops[v.op].name
	switch {
	case v.op == opTransfer:
		return fmt.Sprintf("%s %d→%d %s", name, v.source, v.task, label)
	case label != "":
		name += " " + label
	}
	if v.op >= opEmit && v.op != opSettle {
		name += fmt.Sprintf(" [%d]", v.task)
	}
	return name
}
