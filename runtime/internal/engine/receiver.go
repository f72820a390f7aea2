package engine

import (
	"encoding/json"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
)

// receiver is the worker as its links see it.
type receiver struct{ *Worker }

func (w receiver) Copies(from *link.Session, copies []cargo.Copy) error {
	return w.core.Copies(from, copies)
}

func (w receiver) Answers(answers []acker.Answer) { w.core.Answers(answers) }

func (w receiver) Control(from string, encoded []byte) (err error) {
	var message control.Message
	if err := json.Unmarshal(encoded, &message); err != nil {
		return err
	}
	if message.End != nil {
		w.mesh.Peer(from).Dismiss()
	}
	w.steer(func(now time.Time) { err = w.machine.Receive(from, message, now) })
	return err
}

func (w receiver) Lost(copies []cargo.Copy) {
	reason := tracing.DropLink
	if w.core.Stopped() {
		reason = tracing.DropStopped
	}
	w.log.Warn().Int("copies", len(copies)).Str("reason", string(reason)).Msg("dropped unconfirmed copies")
	w.core.Lost(copies, reason)
}

func (w receiver) Flush() { w.recorder.Flush() }

func (w receiver) Broken(peer string, err error) {
	if !w.core.Stopped() {
		w.log.Info().Str("peer", peer).Err(err).Msg("link down")
	}
}
