// Package record knows the file that stands in for the spans that `worker up --keep` has deleted.
//
// Its checksums catch accidents. Whoever can write the folder can forge a record, as they can spans.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	// Name is that of the record, in a run's folder.
	Name = "run-record.json"
	// KeptName is that of the file in traces with the spans that were saved from deleted files.
	// It has a journal's form but not its extension, so that nobody follows it.
	KeptName = "kept.pb"

	version = 1
)

// Record is what a run's verifier found, and what was deleted after that.
type Record struct {
	Run string `json:"run"`
	// Strict, Allow and Deny are the options of Result, which also excuses faults.
	Strict bool     `json:"strict"`
	Allow  []string `json:"allow"`
	Deny   []string `json:"deny"`
	// Deleted counts each process's spans that are gone. None was written after Until.
	// Before the end it also counts those that were saved in [KeptName].
	Deleted map[string]int `json:"deleted"`
	Until   time.Time      `json:"until"`
	// Ended says that Result is the verdict, and that Files are all the evidence that was left.
	Ended  bool            `json:"ended"`
	Files  Files           `json:"files,omitempty"`
	Result json.RawMessage `json:"result"`
}

// Spans counts those that are gone.
func (r *Record) Spans() (n int) {
	for _, spans := range r.Deleted {
		n += spans
	}
	return n
}

type envelope struct {
	Version int             `json:"version"`
	Sum     uint32          `json:"crc32c"`
	Record  json.RawMessage `json:"record"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Write replaces the record in a run's folder.
func (r *Record) Write(dir string) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return Replace(filepath.Join(dir, Name), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(envelope{version, crc32.Checksum(body, castagnoli), body})
	})
}

// Read returns the record in a run's folder. An error completes a sentence about the record.
func Read(dir string) (*Record, error) {
	text, err := os.ReadFile(filepath.Join(dir, Name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("is missing")
	} else if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
	}
	var e envelope
	var body bytes.Buffer
	var r Record
	switch err := json.Unmarshal(text, &e); {
	case err == nil && e.Version > version:
		return nil, fmt.Errorf("is of version %d, which needs a newer verify", e.Version)
	case err != nil, e.Version != version, json.Compact(&body, e.Record) != nil,
		crc32.Checksum(body.Bytes(), castagnoli) != e.Sum, json.Unmarshal(e.Record, &r) != nil:
		return nil, errors.New("is damaged")
	}
	return &r, nil
}
