package tracing

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/journal"
)

// storeTrees records the same spans and frames for a seed, and returns the files in order.
func storeTrees(t *testing.T, storage Storage, use func(*Recorder, Process), seed uint64) (files []string) {
	dir := t.TempDir()
	r, err := repeatable(subscription).open(filepath.Join(dir, "spans.otlp"), storage, subscription, nil, use)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for n := range 300 {
		if recordTree(r, random.IntN(1000)); random.IntN(1+n%40) == 0 {
			r.writeOut()
		}
	}
	mustStop(t, r)
	files, _ = filepath.Glob(filepath.Join(dir, "*"))
	return files
}

// storedSpans reads files as a reader of the file exporter's does, and spells out each span.
func storedSpans(t *testing.T, storage Storage, files []string) (spans []string) {
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	for _, file := range files {
		frames, size := wholeFrames(t, file), 0
		for _, frame := range frames {
			size += journal.HeaderSize + len(frame)
			if storage.Compress == "zstd" {
				var err error
				if frame, err = decoder.DecodeAll(frame, nil); err != nil {
					t.Fatal(err)
				}
			}
			for _, s := range decodeFrame(t, frame) {
				spans = append(spans, fmt.Sprint(s.TraceID(), s.SpanID(), s.ParentSpanID(), s.Name(), s.EndTimestamp(), s.attrs, s.resource))
			}
		}
		if len(frames) == 0 || len(frames) > 1 && storage.RotateBytes > 0 && int64(size) > storage.RotateBytes {
			t.Errorf("%+v: %s has %d frames in %d bytes", storage, file, len(frames), size)
		}
	}
	return spans
}

func TestEveryStorageKeepsTheSameSpans(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		use := []func(*Recorder, Process){(*Recorder).useJournal, (*Recorder).useSDK}[seed%2]
		files := storeTrees(t, Storage{}, use, seed)
		want := storedSpans(t, Storage{}, files)
		if len(files) != 1 || len(want) != 2+300*spansPerTree {
			t.Fatalf("seed %d: by default %d spans are in %q", seed, len(want), files)
		}
		limit := 1 + random.Int64N(1<<random.IntN(16))
		for _, storage := range []Storage{{Compress: "zstd"}, {RotateBytes: limit}, {Compress: "zstd", RotateBytes: limit}} {
			files := storeTrees(t, storage, use, seed)
			if !slices.Equal(storedSpans(t, storage, files), want) || len(files) > 1 != (storage.RotateBytes > 0) {
				t.Errorf("seed %d: %+v gives other spans, in %d files", seed, storage, len(files))
			}
			read := 0
			if notes, err := export.Read(files, nil, func(*export.Span) { read++ }); read != len(want) || notes != nil || err != nil {
				t.Errorf("seed %d: with %+v the verifier reads %d spans of %d: %q, %v", seed, storage, read, len(want), notes, err)
			}
		}
	}
}

func TestVerifierAndReaperAgreeWhereverACompressedFileIsTorn(t *testing.T) {
	r, path := mustOpen(t, Storage{Compress: "zstd"}.OpenJournal)
	for _, trees := range []int{1, 200} { // the second frame has several zstd blocks
		for n := range trees {
			recordTree(r, n)
		}
		r.Flush()
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	torn := filepath.Join(t.TempDir(), "spans.otlp")
	for size := 0; size <= len(content); size++ {
		if size > 1500 && size < len(content)-20 && size%97 != 0 {
			continue
		}
		if err := os.WriteFile(torn, content[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		var read int64
		_, readErr := export.Read([]string{filepath.Dir(torn)}, nil, func(*export.Span) { read++ })
		if last, err := journal.LastSeq(torn); read != last || err != nil || readErr != nil {
			t.Fatalf("cut at %d: the verifier reads %d spans (%v), and the reaper %d (%v)", size, read, readErr, last, err)
		}
	}
}

func TestCompressingLeavesTheFrameAlone(t *testing.T) {
	r, _ := mustOpen(t, Storage{Compress: "zstd"}.OpenJournal)
	frame := append(make([]byte, journal.HeaderSize, 1000), "\x0a\x00"...)
	journal.Seal(frame)
	before := slices.Clone(frame[:cap(frame)])
	if r.file.write(frame); !bytes.Equal(frame[:cap(frame)], before) {
		t.Error("the frame was changed")
	}
}

func TestDefaultStorageHasNoCompressor(t *testing.T) {
	if r, _ := mustOpen(t, OpenJournal); r.file.compressor != nil {
		t.Error("it has one")
	}
}

func TestWrongStorageCreatesNoFile(t *testing.T) {
	for want, storage := range map[string]Storage{`"gzip"`: {Compress: "gzip"}, "negative": {RotateBytes: -1}} {
		dir := t.TempDir()
		_, err := storage.OpenJournal(filepath.Join(dir, "spans.otlp"), subscription, nil)
		if files, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || len(files) > 0 {
			t.Errorf("%+v gives %v and the files %v", storage, err, files)
		}
	}
}

func TestFailedRotationIsAWriteError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spans.otlp")
	f, err := createFile(path, Storage{RotateBytes: 1})
	if err != nil {
		t.Fatal(err)
	}
	f.write(make([]byte, journal.HeaderSize))
	if err := f.remove(); err != nil {
		t.Fatal(err)
	}
	if f.write(make([]byte, journal.HeaderSize)); f.err == nil || f.close() != nil {
		t.Errorf("the failure is %v", f.err)
	}
}

func TestJournalAppearsOnlyWithItsStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spans.otlp")
	r, err := Discard(pair).open(path, Storage{}, pair, nil, func(r *Recorder, p Process) {
		if _, err := os.Stat(path); err == nil {
			t.Error("the journal has its name while it is empty")
		}
		r.useJournal(p)
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := OpenJournal(path, pair, nil); err == nil {
		t.Error("a second recorder took the name")
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || len(readSpans(t, path)) != 1 {
		t.Errorf("the folder holds %v, want one journal with one span", files)
	}
	mustStop(t, r)
}
