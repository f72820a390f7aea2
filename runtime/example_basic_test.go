package runtime_test

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/runtime"
)

// A bolt whose emits are anchored, and whose input is answered, for it.
func ExampleBasicFunc() {
	split := runtime.BasicFunc(func(in *runtime.Tuple, out runtime.BasicCollector) error {
		line, err := runtime.Field[string](in, "line")
		if err != nil {
			return err
		}
		for word := range strings.FieldsSeq(line) {
			if err := out.Emit(word); err != nil {
				return err
			}
		}
		return nil
	})

	topology := runtime.NewTopology("split")
	topology.AddSpout(runtime.SpoutSpec{Name: "lines", Fields: []string{"line"}, New: func() runtime.Spout { return &words{} }})
	topology.AddBolt(runtime.BoltSpec{
		Name: "split", Fields: []string{"word"}, New: func() runtime.Bolt { return split }, Inputs: []runtime.Input{{From: "line"}},
	})
	_, err := topology.Compile()
	fmt.Println(err)
	// Output: bolts.split.inputs.0.from: unknown component "line"; did you mean "lines"?
}
