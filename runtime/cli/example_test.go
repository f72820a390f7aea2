package cli_test

import (
	"errors"
	"strings"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

// A main that adds a bolt to those that topology files can name:
//
//	bolts:
//	  shout: {use: repeat, with: {times: 3}, inputs: [{from: text}]}
func ExampleMain() {
	type options struct{ Times int }
	cli.Main(cli.BoltWith("repeat", func(with options) (runtime.BoltSpec, error) {
		if with.Times < 1 {
			return runtime.BoltSpec{}, errors.New("times must be 1 or more")
		}
		repeat := runtime.BasicFunc(func(in *runtime.Tuple, out runtime.BasicCollector) error {
			line, err := runtime.Field[string](in, "line")
			if err != nil {
				return err
			}
			return out.Emit(strings.Repeat(line, with.Times))
		})
		return runtime.BoltSpec{Fields: []string{"line"}, New: func() runtime.Bolt { return repeat }}, nil
	}))
}
