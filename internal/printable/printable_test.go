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

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		"[\"größe 🌩\"]\n":                                  "[\"größe 🌩\"]\n",
		"\"\x7fa\u009b\u202e\u2066\u2028é\U000e0041\xff\"": `"\u007fa\u009b\u202e\u2066\u2028é\udb40\udc41\ufffd"`,
	} {
		if got := string(JSON([]byte(text))); got != want {
			t.Errorf("JSON(%q) = %q, want %q", text, got, want)
		}
	}
}
