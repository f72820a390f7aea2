package topofile

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/runtime/internal/components"
)

func compileSchema(t *testing.T, fragment string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(repository, "docs", "topology.schema.json") + fragment)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, source string) error {
	t.Helper()
	var document any
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}

func wantSameWords[Word ~string](t *testing.T, what string, inSchema []string, inParser []Word) {
	t.Helper()
	var known []string
	for _, word := range inParser {
		known = append(known, string(word))
	}
	slices.Sort(known)
	if slices.Sort(inSchema); !slices.Equal(inSchema, slices.Compact(known)) {
		t.Errorf("%s: the schema has %q, and the parser %q", what, inSchema, known)
	}
}

// offered returns the words that the parser lists when it refuses an expectation.
func offered(t *testing.T, expectation string) (words []string) {
	t.Helper()
	_, err := Parse("t.yaml", []byte(oneSpout+"expect: "+expectation))
	if err == nil {
		t.Fatalf("%s was accepted", expectation)
	}
	for _, match := range regexp.MustCompile(`"([a-z_]+)"`).FindAllStringSubmatch(err.Error(), -1) {
		words = append(words, match[1])
	}
	return words
}

func TestSchemaHasTheParsersKeys(t *testing.T) {
	keys := map[string][]string{
		"": topologyKeys, "#/definitions/spout": spoutKeys, "#/definitions/bolt": boltKeys, "#/definitions/input": inputKeys,
		"#/definitions/expectation": offered(t, "{0000000000: 1}"),
		"#/definitions/set/then":    offered(t, "{values: emits, only: {0000000000: 1}}"),
	}
	names := map[string][]string{}
	for _, d := range components.BuiltIn() {
		definition := d.Name
		if d.Name == "kafka" {
			definition += "_" + roleOf(d)
		}
		keys["#/definitions/"+definition], names[roleOf(d)] = d.Options, append(names[roleOf(d)], d.Name)
	}
	for fragment, known := range keys {
		properties := compileSchema(t, fragment).Properties
		wantSameWords(t, fragment, slices.Collect(maps.Keys(properties)), known)
		for key, property := range properties {
			if property.Description == "" {
				t.Errorf("%s: %s has no description", fragment, key)
			}
		}
	}
	for role, known := range names {
		var inSchema []string
		for _, choice := range compileSchema(t, "#/definitions/"+role).Properties["use"].AnyOf {
			if choice.Const != nil {
				inSchema = append(inSchema, (*choice.Const).(string))
			}
		}
		wantSameWords(t, role, inSchema, known)
	}
}

func TestSchemaHasTheParsersWords(t *testing.T) {
	enum := func(fragment, key string) (words []string) {
		for _, word := range compileSchema(t, fragment).Properties[key].Enum.Values {
			words = append(words, word.(string))
		}
		return words
	}
	wantSameWords(t, "on_error", enum("", "on_error"), errorModes)
	wantSameWords(t, "grouping", enum("#/definitions/input", "grouping"), groupings)
	for key, others := range map[string]string{"count": "", "values": "", "latency": "", "every": "", "per": "count: acks", "transport": "count: acks"} {
		wantSameWords(t, key, enum("#/definitions/expectation", key), offered(t, "{"+key+": 0000000000, "+others+"}"))
	}
}

func TestSchemaTakesEveryExample(t *testing.T) {
	schema := compileSchema(t, "")
	for _, path := range examples(t, "flux") {
		source, err := os.ReadFile(path)
		if err == nil {
			err = validate(t, schema, string(source))
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSchemaAndParserRefuseTheSameMistakes(t *testing.T) {
	const valid = `timeout: 5s
workers: 2
on_error: stop
spouts:
  s: {use: sequence, with: {count: 3, tracked: true}}
  c: {command: [SELF], fields: [x], durable: true, end_when_idle: 1s, with: {any.key: 1}}
bolts:
  a: {use: relay, parallelism: 2, tick: 1m30s, inputs: [{from: s, grouping: fields, fields: [val]}]}
  b: {use: log, inputs: {from: a, grouping: custom, use: first}}
expect: [{count: acked, equals: 3}, {latency: acks, percentile: 99, at_most: 1s},
  {every: message, reaches: b}, {values: acked, field: val, found_in: stored.txt, once: true}]
`
	schema := compileSchema(t, "")
	catalog := Catalog{Groupings: map[string]func([]any, []int) []int{"first": func(_ []any, tasks []int) []int { return tasks[:1] }}}
	judge := func(source string) (bySchema, byParser error) {
		source = strings.ReplaceAll(source, "SELF", os.Args[0])
		_, byParser = catalog.Parse("t.yaml", []byte(source))
		return validate(t, schema, source), byParser
	}
	if bySchema, byParser := judge(valid); bySchema != nil || byParser != nil {
		t.Fatal(bySchema, byParser)
	}
	for _, change := range [][2]string{
		{"timeout", "timout"}, {"5s", "5"}, {"5s", "soon"}, {"workers: 2", "workers: 0"}, {"stop", "halt"},
		{"count: 3", "cuont: 3"}, {"count: 3", "count: -1"}, {"tracked: true", "tracked: 7"}, {"use: sequence, ", ""},
		{"use: sequence", "use: lines"}, {"use: sequence", "use: sequence, durable: true"}, {"use: sequence", "use: sequence, tick: 1s"},
		{"use: sequence", "use: sequence, unique_ids: 1.5"}, {"use: log", "use: log, unique_ids: true"},
		{"[SELF]", "[]"}, {"[SELF]", "[SELF], use: sequence"}, {"fields: [x]", "fields: {x: y}"}, {"parallelism: 2", "parallelism: 1.5"},
		{"use: log", "use: log, with: {copies: 2}"}, {"use: log", "use: log, end_when_idle: 1s"}, {"from: s, ", ""},
		{"grouping: fields", "grouping: field"}, {", fields: [val]", ""}, {", use: first", ""}, {"grouping: custom", "grouping: all"},
		{"{from: a, grouping: custom, use: first}", "[]"}, {"count: acked", "count: ackd"}, {"count: acked, ", ""},
		{"equals: 3", "spread: 3"}, {"percentile: 99", "percentile: 101"}, {", at_most: 1s", ""},
		{", reaches: b", ""}, {"found_in: stored.txt, ", ""}, {"field: val, ", ""}, {"values: acked", "values: emits"},
	} {
		if bySchema, byParser := judge(strings.Replace(valid, change[0], change[1], 1)); bySchema == nil || byParser == nil {
			t.Errorf("%q: the schema says %v, and the parser %v", change, bySchema, byParser)
		}
	}
}
