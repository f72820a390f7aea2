package export

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	lengthSize       = 4
	maxJournalRecord = 128 << 20
	// resourceSpansTag begins the only field of TracesData.
	resourceSpansTag = 0x0a
)

// journal reads records of a big-endian length and an OTLP TracesData, as
// workers and the Collector's file exporter write them.
func (r *reader) journal() error {
	for offset := int64(0); ; offset += int64(lengthSize + len(r.record)) {
		switch err := r.fill(lengthSize); {
		case err == io.EOF && len(r.record) == 0:
			return nil
		case err == io.EOF:
			return torn{offset}
		case err != nil:
			return err
		}
		length := binary.BigEndian.Uint32(r.record)
		if length > maxJournalRecord {
			return damage{offset, fmt.Errorf("its length, %d bytes, is over the limit of %d MiB", length, maxJournalRecord>>20)}
		}
		switch err := r.fill(int(length)); {
		case err == io.EOF && beginsTracesData(r.record):
			return torn{offset}
		case err == io.EOF:
			return damage{offset, errors.New("its length reaches past the end of the file")}
		case err != nil:
			return err
		}
		if err := r.protoTraces(r.record); err != nil {
			return damage{offset, err}
		}
	}
}

// fill reads n bytes into r.record, or returns io.EOF with those that were left.
// It grows in steps, so that a wrong length costs no more memory than the file has bytes.
func (r *reader) fill(n int) error {
	r.record = r.record[:0]
	for len(r.record) < n {
		have := len(r.record)
		r.record = slices.Grow(r.record, min(n-have, headSize))
		got, err := r.input.Read(r.record[have:min(n, cap(r.record))])
		r.record = r.record[:have+got]
		if err != nil && len(r.record) < n {
			return err
		}
	}
	return nil
}

// beginsTracesData tells a torn record from one whose length is damaged: the
// latter runs into the length of the next record, where a field should begin.
func beginsTracesData(data []byte) bool {
	for len(data) > 0 && data[0] == resourceSpansTag {
		_, n := protowire.ConsumeBytes(data[1:])
		if n < 0 {
			return true
		}
		data = data[1+n:]
	}
	return len(bytes.TrimLeft(data, "\x00")) == 0
}
