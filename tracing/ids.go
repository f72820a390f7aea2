package tracing

import (
	"encoding/binary"

	"github.com/stormproof/stormproof/internal/contract"
)

// idSource is SplitMix64 from a random state. It never repeats,
// and sums of its numbers cancel only by chance, which receipts rely on.
type idSource struct{ state uint64 }

func (s *idSource) next() uint64 {
	for {
		s.state += 0x9e3779b97f4a7c15
		n := s.state
		n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
		n = (n ^ n>>27) * 0x94d049bb133111eb
		n ^= n >> 31
		if contract.Reduce(n) != 0 { // such an ack would leave no mark on a receipt
			return n
		}
	}
}

func (s *idSource) nextTrace() (trace [16]byte) {
	binary.BigEndian.PutUint64(trace[:8], s.next())
	binary.BigEndian.PutUint64(trace[8:], s.next())
	return trace
}

// child returns a new span in parent's trace, or in a new one if parent is no span.
func (s *idSource) child(parent Span, end int64) Span {
	if parent.ID == 0 {
		parent.Trace = s.nextTrace()
	}
	return Span{Trace: parent.Trace, ID: s.next(), End: end}
}
