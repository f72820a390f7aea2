package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/statefile"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

const aboutState = `Usage: worker state FOLDER

Prints the keyed state in a run's folder, as its tasks last stored it: a line of JSON for each key.
`

func showState(args []string) error {
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		fmt.Print(aboutState)
		return nil
	case len(args) != 1:
		return errors.New(`name one run's folder, as in "worker state runs/wordcount-…"`)
	}
	run := rundir.Dir(args[0])
	bolts, err := statefile.Bolts(run)
	if err == nil && len(bolts) == 0 {
		return fmt.Errorf("%s has no keyed state", run)
	}
	out := bufio.NewWriter(os.Stdout)
	for _, bolt := range bolts {
		err = cmp.Or(err, statefile.ReadBolt(run, bolt, func(header statefile.Header, state *keyed.State) error {
			return writeState(out, header, state)
		}))
	}
	return cmp.Or(err, out.Flush())
}

func writeState(out *bufio.Writer, header statefile.Header, state *keyed.State) error {
	for _, table := range slices.Sorted(maps.Keys(maps.Collect(state.Tables()))) {
		var lines []string
		for key, value := range state.Table(table).All() {
			lines = append(lines, fmt.Sprintf(`{"bolt":%s,"index":%d,"table":%s,"key":%s,"value":%s}`+"\n",
				asJSON(header.Bolt), header.Index, asJSON(table), storedAsJSON(key), storedAsJSON(value)))
		}
		slices.Sort(lines)
		for _, line := range lines {
			if _, err := out.Write(printable.JSON([]byte(line))); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedAsJSON spells what no tuple could hold, such as a map with numbers for keys, as a text in CBOR's notation.
func storedAsJSON(stored string) []byte {
	var value any
	if keyed.Decode(stored, &value) == nil {
		if text := asJSON(value); text != nil {
			return text
		}
	}
	return asJSON(keyed.Spell(stored))
}

// asJSON returns nil for what no tuple could hold.
func asJSON(value any) []byte {
	payload, err := values.Append(nil, []any{value})
	if err != nil {
		return nil
	}
	list := values.AppendJSON(nil, payload)
	return list[1 : len(list)-1]
}
