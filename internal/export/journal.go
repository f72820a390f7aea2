package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

const lengthSize = 4

// journal reads records of a big-endian length and a batch, as workers and the
// Collector's file exporter write them.
func (r *reader) journal(in *window) error {
	for {
		if err := r.hurry(in, quickJournal); err != nil {
			return err
		}
		prefix := in.peek(lengthSize)
		if len(prefix) == 0 {
			return nil
		} else if len(prefix) < lengthSize {
			return torn{in.offset}
		}
		length := int(binary.BigEndian.Uint32(prefix))
		if length == 0 {
			in.skip(max(padding(in.peek(headSize)), 1))
		} else if err := r.frameOf(in, length); err != nil {
			return err
		}
	}
}

// frameOf reads the next record of a journal, or skips what is left of a torn one.
func (r *reader) frameOf(in *window, length int) error {
	if length > maxRecord {
		if r.skipTornFrame(in, 0) {
			return nil
		}
		return damage{in.offset, fmt.Errorf("its length, %d bytes, is over the limit of %d MiB", length, maxRecord>>20)}
	}
	end := lengthSize + length
	if ahead := in.peek(end + lengthSize + 1); (len(ahead) < end || !mayFollowFrame(ahead[end:]) || !isWholeBatch(ahead[lengthSize:end])) && r.skipTornFrame(in, length) {
		return nil
	}
	record := in.peek(end)[lengthSize:]
	if len(record) < length && r.isCutShort(record) {
		r.noteRunsIn(record)
		return torn{in.offset}
	} else if len(record) < length {
		return damage{in.offset, errors.New("its length reaches past the end of the file")}
	}
	if err := r.batch(record); err != nil {
		if r.skipTornFrame(in, length) {
			return nil
		}
		return damageIn(in.offset, lengthSize, err)
	}
	in.skip(end)
	return nil
}

// batch reads a record: protobuf or JSON, which may be compressed.
func (r *reader) batch(record []byte) error {
	if !hasPrefix(record, zstdMagic) {
		return r.plainBatch(record)
	}
	content, err := r.unpackFrame(record)
	before := r.visited
	if err == nil {
		err = r.plainBatch(content)
	}
	if place, located := errors.AsType[inRecord](err); located {
		return fmt.Errorf("%w, at byte %d of its content", place.cause, place.at)
	}
	return cmp.Or(err, r.expand(charge(len(content), r.visited-before)))
}

func (r *reader) plainBatch(record []byte) error {
	if hasPrefix(record, "{") {
		var object brackets
		if object.scan(record); object.commas > maxJSONValues {
			return errJSONValues
		}
		return r.parse(record)
	}
	if !r.file.hasTraces {
		if r.file.otherSignal = otherProtoSignal(record); r.file.otherSignal != "" {
			return nil
		}
	}
	r.file.hasTraces = true
	if err := r.protoTraces(record); err != nil {
		return err
	}
	return r.countRecord()
}

// padding returns how many of data's first bytes are NULs that are not part of a length.
func padding(data []byte) int {
	zeros := len(data) - len(bytes.TrimLeft(data, "\x00"))
	if zeros == len(data) && len(data) < headSize {
		return zeros
	}
	// Empty records are whole lengths, so that reading comes first.
	aligned := zeros - zeros%lengthSize
	if zeros > headSize/2 {
		return aligned - lengthSize
	}
	for _, start := range []int{aligned, zeros - 2, zeros - 1, zeros - 3} {
		if start >= 0 && beginsFrame(data[start:]) && zeros >= lengthSize {
			return start
		}
	}
	return aligned
}

// beginsFrame reports whether head begins with a length and a batch that fits it.
func beginsFrame(head []byte) bool {
	if len(head) < lengthSize {
		return false
	}
	length, record := binary.BigEndian.Uint32(head), head[lengthSize:]
	switch {
	case length == 0 || length > maxRecord:
		return false
	case len(record) == 0:
		return head[0] == 0
	case hasPrefix(record, zstdMagic), hasPrefix(record, `{"resource`):
		return true
	}
	if record[0] != resourceSpansTag && holdsContract(record[:min(len(record), int(length))]) {
		return true
	}
	first, n := protowire.ConsumeVarint(record[1:])
	return record[0] == resourceSpansTag && (n < 0 || first < uint64(length))
}

// isCutShort tells a torn record from one whose length is damaged: the latter
// runs into the length of the next record, where its content should go on.
func (r *reader) isCutShort(data []byte) bool {
	data = bytes.TrimRight(data, "\x00")
	switch {
	case hasPrefix(data, zstdMagic):
		_, err := r.unpackFrame(data)
		return errors.Is(err, io.ErrUnexpectedEOF) && !holdsNextFrame(data)
	case hasPrefix(data, "{"):
		return is[torn](unfinishedJSON(data, 0))
	}
	for len(data) > 0 && data[0] == resourceSpansTag {
		_, n := protowire.ConsumeBytes(data[1:])
		if n < 0 {
			return true
		}
		data = data[1+n:]
	}
	return hasPrefix([]byte(zstdMagic), string(data))
}

// holdsNextFrame wants a likely length before zstd's magic, since ids are random and may spell that.
func holdsNextFrame(data []byte) bool {
	for at := lengthSize; at < len(data); at++ {
		next := bytes.Index(data[at:], []byte(zstdMagic))
		if next < 0 {
			return false
		}
		if at += next; binary.BigEndian.Uint32(data[at-lengthSize:]) <= wholeDocument {
			return true
		}
	}
	return false
}
