package setting

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// explain places a syntax error and words it. The parser often gives no line, or
// the one where the enclosing block began, so this looks for the fewest lines
// that give the same error.
func explain(text []byte, err error) (line int, cause string) {
	lines := slices.Collect(strings.Lines(string(text)))
	index := sort.Search(len(lines)-1, func(i int) bool {
		_, early := parseAll([]byte(strings.Join(lines[:i+1], "")))
		return early != nil && early.Error() == err.Error()
	})
	problem, fix := Printable(parserPrefix.ReplaceAllString(err.Error(), "")), ""
	// The parser stumbles only on some later line over a colon that it took for text.
	pasted := slices.IndexFunc(lines[:index+1], func(line string) bool { return strings.Contains(line, ":\u00a0") })
	switch {
	case strings.Contains(problem, "UTF-8") || strings.Contains(lines[index], "\x00"):
		fix = "; save the file as UTF-8"
	case strings.HasPrefix(strings.TrimLeft(lines[index], " "), "\t"):
		fix = "; indent with spaces, not tabs"
	case pasted >= 0:
		index, problem, fix = pasted, "a no-break space follows a colon", "; type a plain space"
	}
	return index + 1, "not valid YAML: " + problem + ", at " + excerpt(strings.Trim(lines[index], " \r\n")) + fix
}
