package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/internal/journal"
)

// decodeCommand makes this program the decoder, so that its CPU time is taken as verify's is.
const decodeCommand = "decode-with-pdata"

func (b *bench) pdata(env []string, files ...string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	return b.run(env, self, append([]string{decodeCommand}, files...)...)
}

// decodeWithPdata decodes journals or JSON lines as the Collector does, and keeps nothing.
func decodeWithPdata(paths []string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(decodeFile(file), file.Close()); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func decodeFile(file *os.File) error {
	records := bufio.NewScanner(file)
	records.Buffer(make([]byte, 4<<20), 64<<20)
	var decoder ptrace.Unmarshaler = &ptrace.JSONUnmarshaler{}
	if filepath.Ext(file.Name()) != ".jsonl" {
		decoder = &ptrace.ProtoUnmarshaler{}
		records.Split(scanFrames)
	}
	for records.Scan() {
		if traces, err := decoder.UnmarshalTraces(records.Bytes()); err != nil {
			return err
		} else if traces.SpanCount() == 0 {
			return errors.New("a record has no span")
		}
	}
	return records.Err()
}

func scanFrames(data []byte, atEnd bool) (advance int, frame []byte, err error) {
	if len(data) >= journal.HeaderSize {
		if end := journal.HeaderSize + int(binary.BigEndian.Uint32(data)); end <= len(data) {
			return end, data[journal.HeaderSize:end], nil
		}
	}
	if atEnd && len(data) > 0 {
		err = io.ErrUnexpectedEOF
	}
	return 0, nil, err
}
