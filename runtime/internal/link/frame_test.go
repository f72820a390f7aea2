package link

import (
	"bufio"
	"bytes"
	"reflect"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

func (f *frame) encode() []byte {
	switch f.kind {
	case frameCopy:
		return appendCopy(nil, &f.copy)
	case frameAnswers:
		return appendAnswers(nil, f.number, f.answers)
	case frameCredit:
		return appendCredit(nil, f.target, f.count)
	case frameHeard:
		return appendHeard(nil, f.number)
	}
	return appendControl(nil, f.message)
}

var sampleFrames = []frame{
	{kind: frameCopy, copy: cargo.Copy{
		Source: 1, Target: 300, Stream: 2, Emit: tracing.Span{Trace: [16]byte{1, 15: 2}, ID: 1 << 63, End: 4}, Edge: 5,
		Trees: []acker.Tree{{Spout: 6, Root: 7, Weight: 1 << 60}, {Spout: 8, Root: 9, Weight: 1}}, Payload: []byte("values"),
	}},
	{kind: frameAnswers, number: 1 << 40, answers: []acker.Answer{{Spout: 1, Root: 2, Edges: 3, Share: 4}, {Kind: acker.Drop}}},
	{kind: frameCredit, target: 3, count: 512},
	{kind: frameHeard, number: 77},
	{kind: frameControl, message: []byte("{}")},
}

func TestFramesComeBackAsSent(t *testing.T) {
	for _, want := range sampleFrames {
		var got frame
		if err := got.decode(want.encode()[4:], &storage{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

// Whatever the bytes, decoding ends, and what it accepts survives another trip.
func FuzzFrames(f *testing.F) {
	for _, sample := range sampleFrames {
		f.Add(sample.encode())
	}
	f.Add([]byte{255, 255, 255, 255})
	f.Add([]byte{0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, stream []byte) {
		frames := frameReader{bufio.NewReaderSize(bytes.NewReader(stream), 64)}
		for {
			var first, second frame
			body, err := frames.next()
			if err != nil || first.decode(body, &storage{}) != nil {
				return
			}
			if first.kind == frameAnswers && (len(first.answers) == 0 || len(first.answers) > answersPerFrame) {
				continue // these are never sent as one frame
			}
			if err := second.decode(first.encode()[4:], &storage{}); err != nil || !reflect.DeepEqual(first, second) {
				t.Fatalf("%+v came back as %+v, %v", first, second, err)
			}
		}
	})
}
