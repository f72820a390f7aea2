package tracing

import "github.com/stormproof/stormproof/internal/contract"

// ReceiptShare returns what a copy's first answer, if that is an ack, adds to the
// receipt of a root. The weight is the tuple's in that root's tree: 1 for the
// root, or else the [ReceiptSum] of its anchors' weights. Without joins it is 1.
func ReceiptShare(weight uint64, ack Span) uint64 { return contract.Mul(weight, ack.ID) }

// ReceiptSum adds two shares of a receipt, or two weights, modulo 2^61 - 1. The
// receipt for [Recorder.Settle] is the sum of the shares that the acker has had.
func ReceiptSum(a, b uint64) uint64 { return contract.Add(a, b) }
