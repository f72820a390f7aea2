package tracing

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"
)

// OpenJournal creates the file at path, which must not exist, and returns a
// write-ahead Recorder that encodes OTLP directly. The file gets its name only once
// the start span is in it.
//
// A later write error is passed to fatal, which must neither return nor use the
// Recorder. If fatal is nil, the process prints one line and exits with status 1.
func OpenJournal(path string, p Process, fatal func(error)) (*Recorder, error) {
	return Storage{}.OpenJournal(path, p, fatal)
}

// OpenSDK is like [OpenJournal] and writes equal spans, but sends them through
// the OpenTelemetry SDK's batch processor and OTLP exporter. It is not
// write-ahead: Flush does nothing, so the file of a killed process proves nothing
// about its last moments and must not be reaped.
func OpenSDK(path string, p Process, fatal func(error)) (*Recorder, error) {
	return Storage{}.OpenSDK(path, p, fatal)
}

// Discard returns a Recorder that keeps nothing, but gives spans ids and times.
func Discard(p Process) *Recorder {
	opened := time.Now()
	wall := opened.UnixNano()
	r := &Recorder{
		clock:   func() int64 { return wall + int64(time.Since(opened)) },
		catalog: newCatalog(p),
	}
	r.pen = r.newPen()
	r.turn = new(sync.Mutex)
	return r
}

func (r *Recorder) open(path string, storage Storage, p Process, fatal func(error), use func(*Recorder, Process)) (*Recorder, error) {
	topology, err := json.Marshal(withoutNulls(p.Topology))
	if err != nil {
		return nil, err
	}
	if r.file, err = createFile(path, storage); err != nil {
		return nil, err
	}
	use(r, p)
	r.recordStart(p, topology)
	r.writeOut()
	if err := r.file.publish(fatal); err != nil {
		return nil, errors.Join(err, r.close(), r.file.remove())
	}
	r.beginMarks()
	return r, nil
}

// withoutNulls returns a copy of t whose empty lists and maps are not JSON nulls.
func withoutNulls(t Topology) Topology {
	t.Components = orEmpty(slices.Clone(t.Components))
	for i := range t.Components {
		c := &t.Components[i]
		c.Tasks, c.Streams = orEmpty(c.Tasks), listsOrEmpty(c.Streams)
	}
	return t
}

func listsOrEmpty[T any](lists map[string][]T) map[string][]T {
	filled := make(map[string][]T, len(lists))
	for name, list := range lists {
		filled[name] = orEmpty(list)
	}
	return filled
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
