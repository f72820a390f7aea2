package topofile

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

const repository = "../../.."

func parse(t *testing.T, source string) (*File, *layout.Layout) {
	t.Helper()
	file, err := Parse(filepath.Join("folder", "my.topology.yaml"), []byte(source))
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return file, (*core.Plan)(file.Plan).Layout()
}

func TestDefaults(t *testing.T) {
	file, got := parse(t, oneSpout)
	want := layout.Settings{Name: "my.topology", Timeout: 30 * time.Second, MaxPending: 1000, MaxAttempts: 10, OnError: "fail"}
	if got.Settings != want || file.Workers != 2 || got.TaskCount() != 1 || string(file.Source) != oneSpout {
		t.Errorf("got %+v, %d workers and %d tasks", got.Settings, file.Workers, got.TaskCount())
	}
}

func TestEverySetting(t *testing.T) {
	file, got := parse(t, bolt("use: discard", "tick: 1m30s")+
		"name: naïve\nworkers: 5\ntimeout: 0\nmax_pending: 0\nmax_attempts: 3\non_error: restart\nquorum: 4\nrecord_values: true\n")
	want := layout.Settings{Name: "naïve", MaxAttempts: 3, OnError: "restart", Quorum: 4, RecordValues: true}
	if tick := got.Components[0].Tick; got.Settings != want || file.Workers != 5 || tick != 90*time.Second {
		t.Errorf("got %+v, %d workers and a tick of %v", got.Settings, file.Workers, tick)
	}
}

const plain = `name: café
timeout: 1500ms
max_pending: 2000
max_attempts: 10
on_error: stop
record_values: true
spouts:
  s:
    use: sequence
    fields: ["no", "1"]
bolts:
  a:
    use: log
    parallelism: 2
    inputs:
      - {from: s, stream: default, grouping: partial_key, fields: ["no"]}
  b:
    use: log
    parallelism: 3
    inputs:
      - {from: s, stream: default, grouping: partial_key, fields: ["no"]}
`

// terse says the same as plain.
const terse = `{name: café, timeout: 1.5 S, max_pending: 2e3, max_attempts: 010, on_error: STOP, record_values: Yes,
spouts: {s: {use: SEQUENCE, with: , fields: [no, 1]}},
bolts: {
  a: &log {<<: &self {<<: *self}, use: log, parallelism: "2", inputs: {from: s, grouping: PARTIAL-KEY, fields: no}},
  b: {<<: [*log], parallelism: 3}}}
`

func TestWaysOfWritingOneTopology(t *testing.T) {
	inUTF16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	_, want := parse(t, plain)
	for name, source := range map[string]string{
		"terse":            terse,
		"Windows":          "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16LE":         inUTF16(unicode.LittleEndian),
		"UTF-16BE":         inUTF16(unicode.BigEndian),
		"comments":         "# top\n\n" + strings.ReplaceAll(plain, "\n", "  # end\n\n"),
		"markers":          "---\n" + plain + "...\n---\n",
		"no final newline": strings.TrimSpace(plain),
		"camel case":       strings.ReplaceAll(plain, "partial_key", "partialKey"),
		"underscores":      strings.ReplaceAll(plain, "2000", "2_000"),
	} {
		if _, got := parse(t, source); got.Settings != want.Settings || !reflect.DeepEqual(got.Describe(), want.Describe()) {
			t.Errorf("%s: got %+v\n%+v", name, got.Settings, got.Describe())
		}
	}
}

func TestFieldsThatAreLeftOut(t *testing.T) {
	_, l := parse(t, `
spouts:
  natural: {use: sequence}
  named: {use: sequence, with: {stream: side}}
  only: {use: sequence, streams: {side: [a, b]}}
bolts:
  late: {use: batch, inputs: [{from: loop}]}
  loop: {use: relay, inputs: [{from: late}, {from: only, stream: side}]}
  renamed: {use: relay, fields: [x, y], inputs: [{from: natural}]}
  words: {use: split, inputs: [{from: natural}]}
  counts: {use: count, inputs: [{from: words}]}
  sink: {use: discard, fields: [], inputs: [{from: counts}]}
`)
	want := map[string]map[string][]string{
		"natural": {"default": {"modVal", "val"}},
		"named":   {"side": {"modVal", "val"}},
		"only":    {"side": {"a", "b"}},
		"late":    {"default": {"a", "b"}},
		"loop":    {"default": {"a", "b"}},
		"renamed": {"default": {"x", "y"}},
		"words":   {"default": {"word"}},
		"counts":  {"default": {"word", "count"}},
		"sink":    {},
	}
	for _, c := range l.Describe().Components {
		if !reflect.DeepEqual(c.Streams, want[c.ID]) {
			t.Errorf("%s has the streams %v, want %v", c.ID, c.Streams, want[c.ID])
		}
	}
}

// examples lists the topology files in examples/, but for those in the folders left out.
func examples(t *testing.T, leftOut ...string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(filepath.Join(repository, "examples"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(leftOut, entry.Name()) {
			return fs.SkipDir
		}
		if slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("after %d files: %v", len(paths), err)
	}
	return paths
}

func TestEveryExampleLoads(t *testing.T) {
	// Those left out need python3 or a program's own components.
	for _, path := range examples(t, "flux", "python", "gallery", "kafka", "totals", "wordcount-go") {
		if _, err := Load(path); err != nil {
			t.Error(err)
		}
	}
}

func TestTheDocumentedFileAndItsMistake(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(repository, "docs", "topologies.md"))
	if err != nil {
		t.Fatal(err)
	}
	source := string(regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindSubmatch(page)[1])
	parse(t, source)
	_, err = Parse("count.yaml", []byte(strings.Replace(source, "modVal", "modval", 1)))
	if err == nil || !strings.Contains(string(page), err.Error()) {
		t.Errorf("the page does not show %v", err)
	}
}

func TestVariantFollowsOptionsAndNotTheirLayout(t *testing.T) {
	variant := func(spout string) string {
		file, _ := parse(t, "spouts:\n  s:\n"+spout)
		return file.Variant
	}
	plain := variant("    use: sequence\n    with: {count: 5, modulo: 2}\n")
	if got := variant("    # a comment\r\n    with:\r\n      modulo: 2\r\n      count: 5\r\n    use: sequence\r\n"); got != plain {
		t.Errorf("the same options gave %s and %s", plain, got)
	}
	if variant("    use: sequence\n    with: {count: 6, modulo: 2}\n") == plain {
		t.Error("another count gave the same variant")
	}
}
