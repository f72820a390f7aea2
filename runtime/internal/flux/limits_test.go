package flux_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/flux"
)

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	for want, main := range map[string]string{
		"main.yaml:108: includes.100: this is one too many":       base + "includes:\n" + strings.Repeat("- {file: small.yaml}\n", 20_000),
		"big.yaml:1: with its includes and":                       base + "includes:\n" + strings.Repeat("- {file: big.yaml}\n", 4),
		"main.yaml:7: with its includes and":                      base + "name: " + strings.Repeat("${big}", 100_000),
		"has 300000 bytes; the limit is 1024":                     strings.Replace(base, "id: b", "id: "+megabyte[:300_000], 1),
		`main.yaml:10002: spouts.10000: "s10000" is one too many`: "spouts:\n" + numbered(10_001, "- {id: s%d, className: my.Spout}\n"),
		"main.yaml:6: spouts.3.config: the copies of the topology's config": "config: {a: " + megabyte + "}\nspouts:\n" +
			numbered(5000, "- {id: s%d, className: SPOUT, constructorArgs: [[sh]]}\n"),
	} {
		bundle, err := gather(t, flux.Filter{Properties: map[string]string{"big": megabyte}}, main, "small.yaml", "name: a", "big.yaml", "# "+megabyte)
		if err == nil {
			_, err = catalog.ParseFlux(bundle)
		}
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
			t.Errorf("got %.300v, want %s", err, want)
		}
	}
}
