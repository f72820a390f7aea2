package keyed

import (
	"encoding/binary"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

// A memo, like an outbox, is a row of these.
const (
	memoOutput    = iota + 1 // stream task payload
	memoLineage              // source offset id path: of the output before
	memoRejection            // reason
	memoBorrowed             // of the output before
)

// Output is an emit that may have to be sent again.
type Output struct {
	Stream  string
	Task    int
	Payload []byte
	Lineage *cargo.Lineage // or nil
	// Borrowed says that the lineage comes from another of its anchors.
	Borrowed bool
}

// AppendOutput adds an output to a memo.
func AppendOutput(memo []byte, o Output) []byte {
	memo = appendText(binary.AppendUvarint(appendText(append(memo, memoOutput), o.Stream), uint64(o.Task)), o.Payload)
	if l := o.Lineage; l != nil {
		memo = binary.AppendUvarint(fixed.AppendUint64(append(memo, memoLineage), l.Source), uint64(l.Offset))
		memo = fixed.AppendUint64(binary.AppendUvarint(memo, l.ID), l.Path)
	}
	if o.Borrowed {
		memo = append(memo, memoBorrowed)
	}
	return memo
}

// AppendRejection notes in a memo that its tuple was set aside.
func AppendRejection(memo []byte, reason string) []byte {
	return appendText(append(memo, memoRejection), reason)
}

// ReadMemo undoes both.
func ReadMemo(memo string) (outputs []Output, rejection string, err error) {
	in := reader{rest: memo}
	for in.rest != "" {
		switch kind := in.take(1)[0]; {
		case kind == memoOutput:
			outputs = append(outputs, Output{Stream: in.text(), Task: int(in.number()), Payload: []byte(in.text())})
		case kind == memoLineage && len(outputs) > 0:
			outputs[len(outputs)-1].Lineage = &cargo.Lineage{Source: in.hash(), Offset: int64(in.number()), ID: in.number(), Path: in.hash()}
		case kind == memoBorrowed && len(outputs) > 0:
			outputs[len(outputs)-1].Borrowed = true
		case kind == memoRejection:
			rejection = in.text()
		default:
			in.fail()
		}
	}
	return outputs, rejection, in.err
}
