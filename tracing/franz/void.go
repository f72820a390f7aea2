package franz

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// void is the end of a fetch's answer, in which there is no record for the
// client: markers, aborted transactions and what compaction removed. A client
// that has had the records below from may go on at any offset up to to.
type void struct{ from, to int64 }

// The header of a record batch, in Kafka's format 2.
const (
	lengthAt, lengthEnd = 8, 12
	magicAt             = 16
	attributesAt        = 21
	lastDeltaAt         = 23
	producerAt          = 43
	countAt             = 57
	headerSize          = 61

	transactional = 0x10
	control       = 0x20
)

// voidOf reads only the batches' headers, so nothing is decompressed twice.
func voidOf(asked int64, answer *kmsg.FetchResponseTopicPartition) void {
	v, aborted, read := void{asked, asked}, answer.AbortedTransactions, binary.BigEndian
	for rest := answer.RecordBatches; len(rest) > magicAt; {
		first, size := int64(read.Uint64(rest)), lengthEnd+int64(read.Uint32(rest[lengthAt:]))
		if size > int64(len(rest)) || size < headerSize || rest[magicAt] != 2 {
			break // the last batch may be cut off, and older formats have no voids
		}
		batch := rest[:size]
		attributes, count := read.Uint16(batch[attributesAt:]), int64(read.Uint32(batch[countAt:]))
		covers := func(a kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
			return a.ProducerID == int64(read.Uint64(batch[producerAt:])) && a.FirstOffset <= first
		}
		rest, v.to = rest[size:], first+int64(read.Uint32(batch[lastDeltaAt:]))+1
		switch {
		case attributes&control != 0:
			aborted = slices.DeleteFunc(aborted, covers)
		case count > 0 && (attributes&transactional == 0 || !slices.ContainsFunc(aborted, covers)):
			v.from = first + count // of a compacted batch, the last record lies at least this far
		}
	}
	return v
}
