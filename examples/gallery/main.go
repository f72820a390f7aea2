// A gallery of mistakes that Storm's users have made in spouts and bolts. Each has
// a topology file here, and docs/gallery.md says what verify makes of it:
//
//	go run ./examples/gallery up examples/gallery/double-ack.yaml
package main

import (
	"context"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

func main() {
	cli.Main(
		bolt("discards-late", discardsLate),
		bolt("acks-in-a-basic-bolt", acksInABasicBolt),
		bolt("fails-then-emits", failsThenEmits),
		bolt("forgets-the-anchor", forgetsTheAnchor),
		bolt("slow", slow),
		cli.Spout(runtime.SpoutSpec{
			Name: "never-replays", Fields: []string{"val"}, OwnReplay: true, New: func() runtime.Spout { return &neverReplays{} },
		}),
	)
}

func bolt(name string, execute runtime.BoltFunc) cli.Option {
	return cli.Bolt(runtime.BoltSpec{Name: name, Fields: []string{"val"}, New: func() runtime.Bolt { return execute }})
}

// discardsLate skips a tuple that it has no use for, and so never answers it.
func discardsLate(in *runtime.Tuple, out *runtime.Collector) error {
	if n, err := runtime.Field[int](in, "val"); err != nil || n == 3 {
		return err
	}
	out.Ack(in)
	return nil
}

// acksInABasicBolt acks by hand, inside a wrapper that acks too.
func acksInABasicBolt(in *runtime.Tuple, out *runtime.Collector) error {
	return runtime.BasicFunc(func(*runtime.Tuple, runtime.BasicCollector) error {
		out.Ack(in)
		return nil
	}).Execute(in, out)
}

// failsThenEmits lets automatic anchoring and acking run on a tuple that it failed.
func failsThenEmits(in *runtime.Tuple, out *runtime.Collector) error {
	return runtime.BasicFunc(func(_ *runtime.Tuple, basic runtime.BasicCollector) error {
		out.Fail(in, "not valid")
		return basic.Emit("for the dead letters")
	}).Execute(in, out)
}

// forgetsTheAnchor cuts its output off from the tree.
func forgetsTheAnchor(in *runtime.Tuple, out *runtime.Collector) error {
	defer out.Ack(in)
	return out.Emit(nil, in.Values()[1])
}

// slow is quick enough for one tuple, but not for a queue of them.
func slow(in *runtime.Tuple, out *runtime.Collector) error {
	time.Sleep(100 * time.Millisecond)
	out.Ack(in)
	return nil
}

// neverReplays takes replays upon itself, and ignores Fail.
type neverReplays struct{ sent bool }

func (s *neverReplays) Ack(string)  {}
func (s *neverReplays) Fail(string) {}

func (s *neverReplays) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.sent {
		return runtime.ErrExhausted
	}
	s.sent = true
	return out.Emit("only", 1)
}
