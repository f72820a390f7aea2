package report

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var whyPassedOver = map[evidence.Word]string{
	evidence.Repeated:  "its state had it from another attempt",
	evidence.Stale:     "its source had finished the message",
	evidence.Inherited: "an earlier run had applied it",
}

// state tells what a restore, an apply or a store records.
func (t narrator) state(span int32) string {
	switch shape, who := t.Shape(span), t.At(span); {
	case shape.Op == evidence.Store:
		return fmt.Sprintf("%s began to store revision %d of its state", who, t.Revision(span))
	case shape.Op == evidence.Restore && shape.Word == evidence.Inherited:
		return fmt.Sprintf("%s restored revision %d of an earlier run's state, as life %d", who, t.Revision(span), shape.Life)
	case shape.Op == evidence.Restore:
		return fmt.Sprintf("%s restored revision %d of its state, as life %d", who, t.Revision(span), shape.Life)
	case shape.Word != evidence.Applied:
		return fmt.Sprintf("%s passed over its copy%s, saying that %s", who, t.of(span), whyPassedOver[shape.Word])
	case t.RevisionAt(span) == nil:
		return fmt.Sprintf("%s applied its copy%s, and never stored that", who, t.of(span))
	default:
		return fmt.Sprintf("%s applied its copy%s, for revision %d of its state", who, t.of(span), t.Revision(t.RevisionAt(span).Span))
	}
}
