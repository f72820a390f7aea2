package secret

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = "q3Zr8Lw1uVx0+T5n/KcA7yHd2mPe9sBfGj4oXi6RtN0="

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKeyIsTheSameHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(sample + "\r\n") // ASCII cannot fail
		return text
	}
	for name, text := range map[string]string{
		"bare":         sample,
		"newline":      sample + "\n",
		"CRLF":         sample + "\r\n",
		"BOM":          "\ufeff" + sample + "\r\n",
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
		"pasted":       "\n  " + sample + "\u00a0\n\n",
		"wrapped":      sample[:20] + "\n" + sample[20:] + "\n",
		"wrapped CRLF": sample[:20] + "\r\n" + sample[20:] + "\r\n",
	} {
		if key, err := Load(saved(t, text)); err != nil || string(key) != sample {
			t.Errorf("%s: got %q, %v", name, key, err)
		}
	}
}

func TestFileWinsOverTheVariable(t *testing.T) {
	t.Setenv(Variable, "the-key-in-the-variable\n")
	for path, want := range map[string]string{"": "the-key-in-the-variable", saved(t, sample): sample} {
		if key, err := Load(path); err != nil || string(key) != want {
			t.Errorf("Load(%q) = %q, %v", path, key, err)
		}
	}
}

func TestEmptyVariableIsAMistakeAndNoVariableIsNoKey(t *testing.T) {
	t.Setenv(Variable, "")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), Variable) {
		t.Errorf("an empty variable gave %v", err)
	}
	if err := os.Unsetenv(Variable); err != nil {
		t.Fatal(err)
	}
	if key, err := Load(""); key != nil || key.Gossip() != nil || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
}

func TestBadFileIsNamedAndNotQuoted(t *testing.T) {
	for path, want := range map[string]string{
		saved(t, ""):          "at least 16",
		saved(t, "hunter2\n"): "at least 16",
		saved(t, strings.Repeat("hunter2", 1000)): "too long",
		filepath.Join(t.TempDir(), "absent"):      "no such file",
		t.TempDir():                               "is a directory",
	} {
		_, err := Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachPurposeAndKeyDerivesItsOwn(t *testing.T) {
	gossip := Key(sample).Gossip()
	if len(gossip) != 32 || bytes.Equal(gossip, Key(sample).derive("links")) || bytes.Equal(gossip, Key(sample+"x").Gossip()) {
		t.Errorf("the gossip key is %x", gossip)
	}
}
