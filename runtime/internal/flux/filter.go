package flux

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/internal/setting"
)

var (
	placeholder = regexp.MustCompile(`\$\{[^{}\n]+\}`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	listItem    = regexp.MustCompile(`^(.+)\[(\d+)\]$`)
)

// Filter holds what replaces a file's placeholders.
type Filter struct {
	Properties map[string]string
	// Environment lets ${ENV-NAME} stand for a variable.
	Environment bool
}

// apply replaces placeholders as text, as Flux does. Those without a value stay, and get a note.
func (f Filter) apply(path string, source []byte) (text []byte, notes []string, err error) {
	if source, err = setting.AsUTF8(path, source); err != nil {
		return nil, nil, err
	}
	for i, line := range strings.SplitAfter(lineEnds.Replace(string(source)), "\n") {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			line = placeholder.ReplaceAllStringFunc(line, func(found string) string {
				if value, known := f.value(found[2 : len(found)-1]); known {
					return value
				}
				notes = append(notes, fmt.Sprintf("%s:%d: %s has no value, and stays as it is", setting.Printable(path), i+1, setting.Printable(found)))
				return found
			})
		}
		text = append(text, line...)
	}
	return text, notes, nil
}

func (f Filter) value(name string) (value string, known bool) {
	if value, known = f.Properties[name]; known {
		return value, true
	}
	if match := listItem.FindStringSubmatch(name); match != nil {
		var items []string
		index, err := strconv.Atoi(match[2])
		if err == nil && yaml.Unmarshal([]byte(f.Properties[match[1]]), &items) == nil && index < len(items) {
			return items[index], true
		}
	}
	if variable, found := strings.CutPrefix(name, "ENV-"); found && f.Environment {
		return os.LookupEnv(variable)
	}
	return "", false
}
