package franz_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// rounds is how often each side runs, in turn. The cheapest counts, as the least disturbed.
const rounds = 5

// BenchmarkRecorder consumes the same log with and without a Recorder, and commits
// after each poll. The CPU time is the whole process's, so only the difference is the Recorder's.
func BenchmarkRecorder(b *testing.B) {
	for _, c := range []struct {
		name string
		// A gap follows each run of so many records.
		run      int32
		shuffled bool
	}{{"in-order", 1000, false}, {"shuffled", 1000, true}, {"shuffled-gap-every-10", 10, true}, {"shuffled-gap-every-2", 2, true}, {"shuffled-gap-every-1", 1, true}} {
		b.Run(c.name, func(b *testing.B) {
			w := newWorld(b, kfake.SyntheticFetch(kfake.SyntheticBatch{Batch: batchInRuns(c.run)}))
			without, with := math.Inf(1), math.Inf(1)
			for round := range rounds {
				w.group = fmt.Sprint("round-", round) // the synthetic log cannot be resumed
				bare, err := kgo.NewClient(w.options(kgo.DisableAutoCommit(), kgo.ConsumerGroup("bare-"+w.group))...)
				w.must(err)
				without = min(without, w.cost(bare, func(...*kgo.Record) {}, b.N/rounds, c.shuffled))
				client, recorder := w.join(kgo.DisableAutoCommit())
				with = min(with, w.cost(client, recorder.Done, b.N/rounds, c.shuffled))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(without, "bare-ns/record")
			b.ReportMetric(with-without, "recorder-ns/record")
		})
	}
}

// cost returns the nanoseconds of CPU for each of at least n records, and closes the client.
func (w *world) cost(client *kgo.Client, done func(...*kgo.Record), n int, shuffled bool) float64 {
	began, count := cpu(), 0
	for count <= n {
		fetches := client.PollFetches(w.ctx)
		w.must(fetches.Err())
		records := fetches.Records()
		if count += len(records); shuffled {
			rand.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		}
		for _, record := range records {
			done(record)
		}
		w.must(client.CommitUncommittedOffsets(w.ctx))
	}
	client.Close()
	return float64(cpu()-began) / float64(count)
}

func cpu() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// batchInRuns encodes 1,000 records of 100 bytes, as compaction might leave them.
func batchInRuns(run int32) []byte {
	batch := kmsg.RecordBatch{Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: 1000}
	for i := range batch.NumRecords {
		record := kmsg.Record{OffsetDelta: i + i/run, Value: fmt.Appendf(nil, "%100d", i)}
		record.Length = int32(len(record.AppendTo(nil)) - 1)
		batch.Records, batch.LastOffsetDelta = record.AppendTo(batch.Records), record.OffsetDelta
	}
	const lengthAt, lengthEnd, crcAt, crcEnd = 8, 12, 17, 21
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[lengthAt:], uint32(len(data)-lengthEnd))
	binary.BigEndian.PutUint32(data[crcAt:], crc32.Checksum(data[crcEnd:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}
