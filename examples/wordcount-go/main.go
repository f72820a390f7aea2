// Word count with bolts of its own, which wordcount.yaml wires to built-in ones:
//
//	go run ./examples/wordcount-go up examples/wordcount-go/wordcount.yaml
package main

import (
	"strings"
	"unicode"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

func main() {
	cli.Main(
		cli.BoltWith("words", words),
		cli.Bolt(runtime.BoltSpec{
			Name: "tally", Fields: []string{"word", "count"}, KeyedState: true,
			New: func() runtime.Bolt { return runtime.BasicFunc(tally) },
		}),
		cli.Grouping("by-length", byLength),
	)
}

type wordsOptions struct {
	MinLength int `yaml:"min_length"`
}

// words emits the words of each line, in lower case.
func words(options wordsOptions) (runtime.BoltSpec, error) {
	split := runtime.BasicFunc(func(in *runtime.Tuple, out runtime.BasicCollector) error {
		line, err := runtime.Field[string](in, "line")
		if err != nil {
			return err
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len([]rune(word)) < options.MinLength {
				continue
			}
			if err := out.Emit(strings.ToLower(word)); err != nil {
				return err
			}
		}
		return nil
	})
	return runtime.BoltSpec{Fields: []string{"word"}, New: func() runtime.Bolt { return split }}, nil
}

// tally counts in keyed state, which outlives a crash and takes each word once.
func tally(in *runtime.Tuple, out runtime.BasicCollector) error {
	word, err := runtime.Field[string](in, "word")
	if err != nil {
		return err
	}
	counts := runtime.StateOf[string, int](in.Task(), "counts")
	n, _ := counts.Get(word)
	counts.Put(word, n+1)
	return out.Emit(word, n+1)
}

// byLength sends words of one length to one task.
func byLength(values []any, tasks []int) []int {
	word, _ := values[0].(string)
	return []int{tasks[len(word)%len(tasks)]}
}
