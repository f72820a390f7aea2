package flux_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/flux"
)

func TestBuiltInsStandInForStormsOwnClasses(t *testing.T) {
	bundle, err := gather(t, flux.Filter{}, `
spouts: [{id: s, className: backtype.storm.testing.TestWordSpout, parallelism: 2}]
bolts:
  - {id: c, className: org.apache.storm.testing.TestWordCounter}
  - {id: l, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
streams: [{from: s, to: c, grouping: {type: ALL}}, {from: c, to: l, grouping: {type: ALL}}]`)
	must(t, err)
	const bolts = `bolts: {c: {use: count, parallelism: "1", with: {}, inputs: [{from: s, grouping: ALL}]},
  l: {use: log, parallelism: "1", with: {}, inputs: [{from: c, grouping: ALL}]}}}`
	wantTranslation(t, bundle, `{spouts: {s: {use: words, parallelism: 2, with: {list: [nathan, mike, jackson, golda, bertels], rate: "20", tracked: "false"}}}, `+bolts,
		"main.yaml:4: bolts.0.className: the built-in count runs in place of org.apache.storm.testing.TestWordCounter")
	_, err = catalog.ParseFlux(bundle)
	must(t, err)

	bundle.Classes = map[string]string{"backtype.storm.testing.TestWordSpout": "sequence"}
	wantTranslation(t, bundle, `{spouts: {s: {use: sequence, parallelism: 2, with: {}}}, `+bolts)
}

func TestOneRefusalListsEveryMissingClass(t *testing.T) {
	_, err := load(t, `components: [{id: settings, className: a.Settings}]
spouts: [{id: s, className: a.Source, constructorArgs: [ref: settings]}]
bolts: [{id: b, className: a.Outer$Sink}, {id: c, className: a.Outer$Sink}, {id: idle, className: a.Idle}]
streams:
  - {from: s, to: b, grouping: {type: CUSTOM, customClass: {className: a.Router}}}
  - {from: s, to: c, grouping: {type: ALL}}`)
	for _, want := range []string{
		"main.yaml:2: spouts.0.className: ", "with --class a.Source=SPOUT --class a.Router=GROUPING --class 'a.Outer$Sink'=BOLT, where",
		"SPOUT is one of sequence, lines", "BOLT is one of relay, batch", "GROUPING is one of first, shuffle", "docs/storm.md",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAStandInDoesWithoutItsClassesJava(t *testing.T) {
	file, err := load(t, strings.Replace(base, "my.Bolt", "my.Bolt, constructorArgs: [ref: x], properties: [{name: pool, ref: x}]", 1)+
		"components: [{id: x, className: a.Pool}]")
	must(t, err)
	for _, want := range []string{"main.yaml:4: bolts.0.constructorArgs: this is for the Java class", "bolts.0.properties.0.ref: this is for"} {
		if !strings.Contains(strings.Join(file.Notes, "\n"), want) {
			t.Errorf("%q lacks %q", file.Notes, want)
		}
	}
}

func TestChildrenRunWhereTheJarWouldHaveItsScripts(t *testing.T) {
	for want, files := range map[string][]string{
		"src/main/resources/resources": {"src/main/resources/resources/a.py", "", "pom.xml", "", "multilang/resources/a.py", ""},
		"multilang/resources":          {"pom.xml", "", "multilang/resources/a.py", ""},
		"src/main/resources":           {"multilang/resources/a.py", ""},
	} {
		_, err := gather(t, flux.Filter{}, base, files...)
		must(t, err)
		bundle, err := flux.Gather(filepath.Join("src", "main", "resources", "main.yaml"), []byte(base), flux.Filter{}, options)
		if must(t, err); bundle.CommandFolder != want {
			t.Errorf("children run in %s, want %s", bundle.CommandFolder, want)
		}
	}
}

func TestAResourceIsFoundFromTheRootOfTheClassPath(t *testing.T) {
	_, err := gather(t, flux.Filter{}, base, "src/main/resources/configs/more.yaml", "name: found")
	must(t, err)
	bundle, err := flux.Gather("src/main/resources/configs/main.yaml", []byte(base+"includes: [{file: /configs/more.yaml, resource: true}]"), flux.Filter{}, options)
	if must(t, err); string(bundle.Includes[0].Text) != "name: found" {
		t.Errorf("included %s", bundle.Includes[0].Text)
	}
}
