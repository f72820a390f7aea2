package export

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Decoder reads records that are held in memory. It is for one goroutine at a time.
// Several may share a Sink whose batches can be made and committed at once.
type Decoder struct {
	reader *reader
	batch  Batch
}

// NewDecoder returns a Decoder with a batch of its own. It needs no closing.
func NewDecoder(sink Sink) *Decoder {
	batch := sink.NewBatch()
	d := &Decoder{newReader(batch.Add), batch}
	d.reader.layouts.varies = sink.Varies
	return d
}

// Decode commits all spans of an OTLP export request, or none if it returns an error. The
// record is protobuf or JSON, and may be compressed as a journal's frame is. Decode
// returns the latest end of a span, or 0 if there is none, and does not keep the record.
func (d *Decoder) Decode(record []byte) (latest int64, err error) {
	r := d.reader
	r.file, r.latest, r.overflowed = fileState{}, 0, false
	if hasPrefix(record, zstdMagic) {
		record, err = r.unpackFrame(record)
	}
	if err == nil {
		err = d.plain(record)
	}
	if err != nil {
		d.batch.Discard()
		return 0, err
	}
	d.batch.Commit()
	return r.latest, nil
}

func (d *Decoder) plain(record []byte) error {
	if len(record) > maxRecord {
		return errRecordSize
	}
	// Protobuf's first tag is a line break, and the length after it may be a brace.
	if text := bytes.TrimLeft(record, " \t\r\n"); hasPrefix(text, "{") && (record[0] != resourceSpansTag || json.Valid(text)) {
		record = text
	}
	err := d.reader.plainBatch(record)
	switch file := &d.reader.file; {
	case errors.Is(err, errJSONDepth) && !json.Valid(record):
		return errors.New("its JSON goes on after the request, or is nested too deeply")
	case err == nil && file.otherSignal != "":
		return file.otherSignal
	case err == nil && file.passedOver != "":
		return file.passedOver
	}
	return err
}
