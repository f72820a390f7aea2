package window_test

import (
	"fmt"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/window"
)

// Every second, the number of clicks in the last ten.
func ExampleBolt() {
	spec := window.Bolt(
		runtime.BoltSpec{Name: "rate", Fields: []string{"clicks"}, Inputs: []runtime.Input{{From: "clicks"}}},
		window.Spec{Length: 10 * time.Second, Slide: time.Second},
		func(w window.Window) error { return w.Emit(len(w.Tuples)) },
	)
	runtime.NewTopology("clicks").AddBolt(spec)
	fmt.Println(spec.Name, spec.Fields)
	// Output: rate [clicks]
}
