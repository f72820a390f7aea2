package printable

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`plain "größe" \ →`: `plain "größe" \ →`,
		"\x1b[2J":           `\x1b[2J`,
		"a\nPASS\r\t":       `a\nPASS\r\t`,
		"\xff\u009b\u202e":  `\xff\u009b\u202e`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{"äöü": "äöü", "äöüß": "äöü…", "": ""} {
		if got := Clip(text, 3); got != want {
			t.Errorf("Clip(%q, 3) = %q, want %q", text, got, want)
		}
	}
}
