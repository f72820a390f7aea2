package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/stormproof/stormproof/internal/contract"
)

// LastSeq returns the highest tuple.seq in the last whole frame of a journal, or
// 0 if it has no such frame.
func LastSeq(path string) (int64, error) {
	names, err := filesAfter(path, 0)
	if err != nil {
		return 0, err
	}
	// A writer that died in a rotation left its newest file missing, empty or torn.
	for _, name := range slices.Backward(names) {
		last, err := lastSeqInFile(name)
		if name == path && len(names) > 1 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if last > 0 || err != nil {
			return last, err
		}
	}
	return 0, nil
}

func lastSeqInFile(path string) (int64, error) {
	r, err := Open(path)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	data, err := r.lastFrame()
	if err != nil {
		return 0, err
	}
	var traces tracepb.TracesData
	if err := proto.Unmarshal(data, &traces); err != nil {
		return 0, fmt.Errorf("%s: the last frame is not OTLP: %w", path, err)
	}
	var last int64
	for _, resource := range traces.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				last = max(last, seqOf(span))
			}
		}
	}
	return last, nil
}

// lastFrame passes over empty frames, which is how the zeros read that a power
// cut can leave at the end of a file.
func (r *Reader) lastFrame() ([]byte, error) {
	var lastStart, lastEnd int64
	for offset := int64(0); ; {
		end, err := r.End(offset)
		switch {
		case err != nil || end == offset && lastEnd == 0:
			return nil, err
		case end == offset:
			return r.Append(nil, lastStart, lastEnd)
		case end > offset+HeaderSize:
			lastStart, lastEnd = offset, end
		}
		offset = end
	}
}

func seqOf(span *tracepb.Span) int64 {
	for _, a := range span.GetAttributes() {
		if a.GetKey() == contract.AttrSeq {
			return a.GetValue().GetIntValue()
		}
	}
	return 0
}
