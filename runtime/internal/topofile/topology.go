package topofile

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
)

var (
	topologyKeys = []string{
		"name", "workers", "timeout", "max_pending", "max_attempts", "on_error", "quorum", "record_values", "spouts", "bolts", "expect", "allow",
	}
	inputKeys = []string{"from", "stream", "grouping", "fields", "use"}

	errorModes = []runtime.OnError{runtime.FailTuple, runtime.RestartTask, runtime.StopRun}
	groupings  = []runtime.Grouping{
		runtime.Shuffle, runtime.Fields, runtime.All, runtime.Global, runtime.None,
		runtime.Direct, runtime.LocalOrShuffle, runtime.PartialKey, runtime.Custom,
	}
)

// readTopology reads all but the components.
func readTopology(root setting.Value, path string) *runtime.Topology {
	root.AllowOnly("key", topologyKeys...)
	base := filepath.Base(path)
	t := runtime.NewTopology(root.At("name").Text(cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)))
	t.Timeout = root.At("timeout").Duration(t.Timeout)
	t.MaxPending = root.At("max_pending").Count(t.MaxPending, 0)
	t.MaxAttempts = root.At("max_attempts").Count(t.MaxAttempts, 0)
	t.OnError = readWord(root.At("on_error"), t.OnError, errorModes)
	t.Quorum = root.At("quorum").Count(t.Quorum, 0)
	t.RecordValues = root.At("record_values").Bool(t.RecordValues)
	return t
}

func (c Catalog) readInput(at setting.Value) runtime.Input {
	at.AllowOnly("key", inputKeys...)
	input := runtime.Input{
		From:     at.At("from").Text(""),
		Stream:   at.At("stream").Text(runtime.DefaultStream),
		Grouping: readWord(at.At("grouping"), runtime.Shuffle, groupings),
		Fields:   at.At("fields").Names(),
	}
	if input.From == "" {
		at.Refuse(`an input needs "from", the component to subscribe to`)
	}
	c.readGrouping(at, &input)
	return input
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// readWord matches a known word in any case and with any separators. Another
// word stays as it was typed, for Compile to quote.
func readWord[Word ~string](at setting.Value, fallback Word, known []Word) Word {
	typed := at.Text(string(fallback))
	for _, word := range known {
		if strings.EqualFold(withoutSeparators.Replace(typed), withoutSeparators.Replace(string(word))) {
			return word
		}
	}
	return Word(typed)
}
