package flux

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/magiconair/properties"

	"github.com/stormproof/stormproof/internal/setting"
)

var (
	surrogatePair = regexp.MustCompile(`\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
	upToValue     = regexp.MustCompile(`(?m)^[ \t\xa0]*[\w.-]+[ \t\xa0]*[=:][ \t\xa0]*`)
)

// ReadProperties reads a Java properties file, which is Latin-1 unless it is valid Unicode.
func ReadProperties(path string) (map[string]string, error) {
	source, err := setting.Read(path, "filter file")
	if err == nil {
		source, err = setting.AsUTF8(path, source)
	}
	if err != nil {
		return nil, err
	}
	text := string(source)
	if !utf8.Valid(source) {
		text = fromLatin1(source)
	}
	// The library mistakes a line that is continued before CRLF, and a character in two escapes.
	text = surrogatePair.ReplaceAllStringFunc(strings.ReplaceAll(text, "\r\n", "\n"), joinSurrogates)
	// A line that is pasted from a web page may have no-break spaces round its key.
	text = upToValue.ReplaceAllStringFunc(text, strings.NewReplacer("\u00a0", " ").Replace)
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting.Printable(path), err)
	}
	return loaded.Map(), nil
}

func fromLatin1(source []byte) string {
	letters := make([]rune, len(source))
	for i, b := range source {
		letters[i] = rune(b)
	}
	return string(letters)
}

func joinSurrogates(escapes string) string {
	var high, low rune
	_, _ = fmt.Sscanf(escapes, `\u%4x\u%4x`, &high, &low) // the pattern saw to that
	return string(utf16.DecodeRune(high, low))
}
