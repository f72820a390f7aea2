package export

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// beginsBareProto recognises OTLP protobuf with no length before it. Its first byte
// is also a line break, but no text has the control character that begins a scope.
func beginsBareProto(head []byte) bool {
	// Writers put the fields in any order.
	const groupTags, scopeTag = "\x0a\x12\x1a\xc2", 0x12
	if len(head) == 0 || head[0] != resourceSpansTag {
		return holdsContract(head)
	}
	group := firstField(head, resourceSpansTag)
	return bytes.IndexByte(group, scopeTag) >= 0 && strings.IndexByte(groupTags, group[0]) >= 0 || holdsContract(head)
}

// holdsContract recognises a TracesData with contract spans, whatever unknown fields come first.
func holdsContract(head []byte) bool {
	scope := firstField(firstField(head, resourceSpansTag), 2<<3|delimited)
	return contractProto.Match(firstField(scope, 2<<3|delimited))
}

// bareProto reads one TracesData, a ResourceSpans at a time, so that it may be of any size.
func (r *reader) bareProto(in *window) error {
	for {
		if err := r.pause(in); err != nil {
			return err
		}
		prefix := in.peek(1 + binary.MaxVarintLen64)
		if len(prefix) == 0 {
			return nil
		} else if prefix[0] == 0 {
			in.skip(1)
			continue
		}
		if prefix[0] != resourceSpansTag {
			if _, _, n := protowire.ConsumeField(in.peek(wholeDocument)); n > 0 && r.countRecord() == nil {
				in.skip(n) // an unknown field
				continue
			}
			return damage{in.offset, errWire}
		}
		length, n := protowire.ConsumeVarint(prefix[1:])
		switch {
		case protowire.ParseError(n) == io.ErrUnexpectedEOF:
			return torn{in.offset}
		case n < 0:
			return damage{in.offset, errWire}
		case length > maxRecord:
			return damage{in.offset, errRecordSize}
		}
		size := 1 + n + int(length)
		record := in.peek(size)
		if len(record) < size {
			return torn{in.offset}
		}
		if err := r.batch(record); err != nil {
			return damage{in.offset, err}
		}
		in.skip(size)
	}
}
