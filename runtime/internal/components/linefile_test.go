package components

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func openText(t *testing.T, text string) *lineFile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := openLineFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestLinesOfEveryKindOfFile(t *testing.T) {
	long := strings.Repeat("é", 200_000)
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"empty":             {"", nil},
		"only a mark":       {"\ufeff", nil},
		"one byte":          {"a", []string{"a"}},
		"empty lines":       {"\na\n\n", []string{"", "a", ""}},
		"no final newline":  {"a\nb", []string{"a", "b"}},
		"Windows":           {"\ufeffa\r\n\r\né\r\n", []string{"a", "", "é"}},
		"UTF-16LE":          {"\xff\xfea\x00\r\x00\n\x00\xe9\x00", []string{"a", "é"}},
		"UTF-16BE":          {"\xfe\xff\x00a\x00\n\x00\xe9", []string{"a", "é"}},
		"CR alone":          {"a\r\rb\r", []string{"a", "", "b"}},
		"mixed endings":     {"a\n\rb\r\nc", []string{"a", "", "b", "c"}},
		"CRLF across reads": {strings.Repeat("a\r\n", 9000), slices.Repeat([]string{"a"}, 9000)},
		"long":              {long + "\nb\n", []string{long, "b"}},
	} {
		file := openText(t, c.text)
		var got []string
		line, err := file.line(1)
		for ; err == nil; line, err = file.line(len(got) + 1) {
			got = append(got, line)
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %.20q, %v", name, got, err)
		}
	}
}

func TestLinesCanBeSkippedAndRepeated(t *testing.T) {
	file := openText(t, "a\nb\nc\n")
	for range 2 {
		if line, err := file.line(2); line != "b" || err != nil {
			t.Errorf("line 2 is %q, %v", line, err)
		}
	}
	for range 2 {
		if _, err := file.line(4); !errors.Is(err, io.EOF) {
			t.Errorf("line 4: %v", err)
		}
	}
}

func TestLinesThatCannotBeReadRightAreRefusedByNumber(t *testing.T) {
	const noText, tooLong = "is not UTF-8 text", "is too long for a tuple"
	for name, c := range map[string]struct{ text, want string }{
		"Latin-1":               {"tea\ncaf\xe9\ncaf\xe8\n", noText},
		"Latin-1 after a mark":  {"\ufefftea\ncaf\xe9\n", noText},
		"UTF-16 without a mark": {"\n\x00a\x00\n\x00", "holds a NUL"},
		"a byte too long":       {"tea\n" + strings.Repeat("x", longestLine+1) + "\n", tooLong},
		"far too long":          {"tea\n" + strings.Repeat("x", 2*longestLine), tooLong},
	} {
		file := openText(t, c.text)
		_, late := file.line(3)
		for _, err := range []error{checkLineFile(file.path), late} {
			if err == nil || !strings.HasPrefix(err.Error(), "line 2 of") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestALongLineIsSearchedOnce(t *testing.T) {
	file, searched := openText(t, strings.Repeat("x", longestLine)+"\r\n"), 0
	file.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		searched += len(data) - file.searched
		return file.split(data, atEOF)
	})
	if line, err := file.line(1); len(line) != longestLine || err != nil || searched > longestLine+3 {
		t.Errorf("searched %d bytes for a line of %d: %v", searched, len(line), err)
	}
}
