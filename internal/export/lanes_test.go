package export

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// commit is a batch of spans that have their process as their parent.
type commit struct {
	process uint64
	ends    []int64
}

type commitSink struct {
	commits []commit
	watch   func()
}

type commitBatch struct {
	sink *commitSink
	commit
}

func (s *commitSink) NewBatch() Batch  { return &commitBatch{sink: s} }
func (*commitSink) Varies([]byte) bool { return false }
func (b *commitBatch) Add(s *Span)     { b.process, b.ends = s.Parent, append(b.ends, s.End) }
func (b *commitBatch) Discard()        { b.commit = commit{} }

func (b *commitBatch) Commit() {
	if b.sink.commits = append(b.sink.commits, b.commit); b.sink.watch != nil {
		b.sink.watch()
	}
	b.Discard()
}

// timedRecords has a span of size bytes in each record, at from and then every step.
func timedRecords(t *testing.T, process, records, size int, from, step int64) (journal [][]byte, ends []int64) {
	name := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(name) // it cannot fail
	for i := range int64(records) {
		traces := ptrace.NewTraces()
		span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.SetName(string(name))
		span.SetParentSpanID(pcommon.SpanID{6: byte(process >> 8), 7: byte(process)})
		span.SetEndTimestamp(pcommon.Timestamp(from + i*step))
		record, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
		if err != nil {
			t.Fatal(err)
		}
		journal, ends = append(journal, framed(record)), append(ends, from+i*step)
	}
	return journal, ends
}

func joined(records [][]byte) string { return string(slices.Concat(records...)) }

// checkMerge holds that every span came once and in order, and if timely that no lane went before one that was behind it.
func checkMerge(t *testing.T, commits []commit, want map[uint64][]int64, timely bool) {
	t.Helper()
	got, clocks := map[uint64][]int64{}, map[uint64]int64{}
	for i, c := range commits {
		for other, ends := range want {
			if timely && len(got[other]) < len(ends) && clocks[other] < clocks[c.process] {
				t.Fatalf("commit %d is of process %d at %d, while %d is at %d", i, c.process, clocks[c.process], other, clocks[other])
			}
		}
		got[c.process], clocks[c.process] = append(got[c.process], c.ends...), slices.Max(c.ends)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatal("spans are missing, repeated or out of order")
	}
}

func TestJournalsAreCommittedInTheOrderOfTimeOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, processes := range []int{1, 4, fewLanes + 1} {
		g, files, want := rand.New(rand.NewPCG(uint64(processes), 0)), map[string]string{}, map[uint64][]int64{}
		for p := range processes {
			records, ends := timedRecords(t, p, 90, 10_000+g.IntN(20_000), 1+g.Int64N(2000), 1+g.Int64N(50))
			// A job fails on each of these two records, and the torn one leaves a note.
			records[50] = slices.Concat(framed(zstded([]byte(`{"resourceSpans":[]}`))), records[50])
			records[70] = slices.Concat(records[70][:5000], records[70])
			name := fmt.Sprint("w", p)
			files[name+"-2026-01-02T15-04-05.000-size.otlp.gz"] = string(gzipped([]byte(joined(records[:20]))))
			files[name+"-2026-01-02T15-04-06.000-size.otlp.zst"] = string(zstded([]byte(joined(records[20:30]))))
			files[name+".otlp"], want[uint64(p)] = joined(records[30:]), ends
		}
		folder := write(t, t.TempDir(), files)
		newestFirst, _ := filepath.Glob(filepath.Join(folder, "*")) // the pattern is sound
		slices.Reverse(newestFirst)
		for _, paths := range [][]string{{folder}, newestFirst} {
			var first []any
			for _, cores := range []int{1, 2, 8} {
				runtime.GOMAXPROCS(cores)
				sink, read := &commitSink{}, int64(0)
				in, err := ReadBatches(paths, nil, sink, func(n int64) { read = n })
				if err != nil || len(in.Files) != len(files) || len(in.Notes) != processes {
					t.Fatalf("got %+v, %v", in, err)
				}
				for _, content := range files {
					read -= int64(len(content))
				}
				if checkMerge(t, sink.commits, want, true); read != 0 {
					t.Errorf("progress is off by %d bytes", read)
				}
				if got := []any{sink.commits, in}; first == nil {
					first = got
				} else if !reflect.DeepEqual(got, first) {
					t.Errorf("%d processes on %d cores are read otherwise than on one", processes, cores)
				}
			}
		}
	}
}

func TestTheEarliestDamageIsReportedOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	files, want := map[string]string{}, ""
	for p, damaged := range []int{80, 40, 60} {
		records, _ := timedRecords(t, p, 90, 30_000, 1, 1)
		records[damaged][lengthSize+1] ^= 0x7f
		if files[fmt.Sprint("w", p, ".otlp")] = joined(records); p == 1 {
			want = fmt.Sprintf("w1.otlp: damaged record at byte offset %d:", len(joined(records[:damaged])))
		}
	}
	folder := write(t, t.TempDir(), files)
	for _, cores := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(cores)
		if _, err := ReadBatches([]string{folder}, nil, &commitSink{}, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("on %d cores got %v, want %q", cores, err, want)
		}
	}
}

func TestManyJournalsKeepFewFilesOpen(t *testing.T) {
	openFiles := func() int {
		entries, err := os.ReadDir("/dev/fd")
		if err != nil {
			t.Skip(err)
		}
		return len(entries)
	}
	// The padding ends each job, so that a small file has several.
	padded := func(records [][]byte) string { return string(bytes.Join(records, make([]byte, lengthSize))) }
	for name, c := range map[string]struct{ apart, mostOpen int }{
		"one after another": {100, 2 * (maxWorkers + spareJobs)},
		"all at once":       {0, maxLanes},
	} {
		files, want := map[string]string{}, map[uint64][]int64{}
		for p := range maxLanes + 50 {
			records, ends := timedRecords(t, p, 5, 10, int64(1e6-p*c.apart), 1)
			files[fmt.Sprint("w", p, ".otlp")], want[uint64(p)] = padded(records[:2])+joined(records[2:]), ends
		}
		folder, before, most := write(t, t.TempDir(), files), openFiles(), 0
		sink := &commitSink{watch: func() { most = max(most, openFiles()-before) }}
		if _, err := ReadBatches([]string{folder}, nil, sink, nil); err != nil || most > c.mostOpen || openFiles() > before {
			t.Errorf("%s: %d files were open at once, and %d stay open; error %v", name, most, openFiles()-before, err)
		}
		checkMerge(t, sink.commits, want, c.apart > 0)
	}
}
