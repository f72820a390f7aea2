package components_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

func TestAKeyIsRecordedAsAHashUnlessValuesAre(t *testing.T) {
	r := newRun(t)
	r.write("names.txt", strings.Repeat("ann\n", 20))
	keys := func(setting string) []string {
		file, err := topofile.Load(r.write("topology.yaml", setting+`
spouts: {names: {use: lines, with: {path: names.txt}}}
bolts: {sink: {use: discard, parallelism: 2, inputs: [{from: names, grouping: partial_key, fields: [line]}]}}`))
		r.must(err)
		return slices.Compact(clustertest.Start(t, file.Plan, 3).Wait().MustPass().Recorded(contract.OpTransfer, contract.AttrKey))
	}
	if hashes := keys(""); len(hashes) != 1 || len(hashes[0]) != 17 || hashes[0][0] != '#' {
		t.Errorf("two workers recorded one key as %q", hashes)
	}
	if texts := keys("record_values: true"); !slices.Equal(texts, []string{`"ann"`}) {
		t.Errorf("with values, the key was recorded as %q", texts)
	}
}
