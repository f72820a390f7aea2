package runtime_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
)

type words struct{ left []string }

func (s *words) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if len(s.left) == 0 {
		return runtime.ErrExhausted
	}
	word := s.left[0]
	s.left = s.left[1:]
	return out.Emit(word, word) // the word is its own message id
}

func shout(in *runtime.Tuple, out *runtime.Collector) error {
	fmt.Println(strings.ToUpper(in.Values()[0].(string)))
	out.Ack(in)
	return nil
}

// A topology in code, run on one worker and then verified.
func Example() {
	topology := runtime.NewTopology("shout")
	topology.AddSpout(runtime.SpoutSpec{
		Name:   "words",
		New:    func() runtime.Spout { return &words{left: []string{"acked", "means", "done"}} },
		Fields: []string{"word"},
	})
	topology.AddBolt(runtime.BoltSpec{
		Name:   "shout",
		New:    func() runtime.Bolt { return runtime.BoltFunc(shout) },
		Inputs: []runtime.Input{{From: "words", Grouping: runtime.Shuffle}},
	})
	plan, err := topology.Compile()
	if err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "shout")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	worker, err := runtime.Start(context.Background(), plan, runtime.Config{Out: dir})
	if err != nil {
		log.Fatal(err)
	}
	if err := worker.Wait(); err != nil {
		log.Fatal(err)
	}

	result, err := assertions.Verify([]string{worker.Dir()}, assertions.Options{Strict: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output:
	// ACKED
	// MEANS
	// DONE
	// pass
}
