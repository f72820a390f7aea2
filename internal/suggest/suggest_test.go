package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"fields", "shuffle", "all", "parallelism", "local_or_shuffle", "w1", "w2"}
	for word, want := range map[string]string{
		"feilds":      "fields",
		"FIELDS":      "fields",
		"paralellism": "parallelism",
		"local":       "local_or_shuffle",
		"shuffle_all": "shuffle",
		"w3":          "w1",
		"x":           "",
		"":            "",
		"banana":      "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
