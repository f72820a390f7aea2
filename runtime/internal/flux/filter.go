package flux

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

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

// substitution filters the files of one topology.
type substitution struct {
	Filter
	lists map[string][]string // properties that were read as lists
	size  int                 // of the files so far
	notes []string
}

// apply replaces placeholders as text, as Flux does. Those without a value stay, and get a note.
func (s *substitution) apply(path string, source []byte) (text []byte, err error) {
	if source, err = setting.AsUTF8(path, source); err != nil {
		return nil, err
	}
	for i, line := range strings.SplitAfter(lineEnds.Replace(string(source)), "\n") {
		if s.size += len(line); !strings.HasPrefix(strings.TrimSpace(line), "#") {
			line = placeholder.ReplaceAllStringFunc(line, func(found string) string {
				value, known := s.value(found[2 : len(found)-1])
				if !known {
					s.notes = append(s.notes, fmt.Sprintf("%s:%d: %s has no value, and stays as it is", setting.Printable(path), i+1, setting.Printable(found)))
				} else if s.size += max(0, len(value)-len(found)); s.size <= setting.LargestFile {
					return value
				}
				return found
			})
		}
		if text = append(text, line...); s.size > setting.LargestFile {
			return nil, fmt.Errorf("%s:%d: with its includes and its placeholders' values, the topology is over the limit of %d MiB",
				setting.Printable(path), i+1, setting.LargestFile>>20)
		}
	}
	return text, nil
}

func (s *substitution) value(name string) (value string, known bool) {
	if value, known = s.Properties[name]; known {
		return value, true
	}
	if match := listItem.FindStringSubmatch(name); match != nil {
		items, read := s.lists[match[1]]
		if !read {
			items = asList(s.Properties[match[1]])
			s.lists[match[1]] = items
		}
		if index, err := strconv.Atoi(match[2]); err == nil && index < len(items) {
			return items[index], true
		}
	}
	if variable, found := strings.CutPrefix(name, "ENV-"); found && s.Environment {
		return os.LookupEnv(variable)
	}
	return "", false
}

// asList returns the items of a value such as [a, b], or nil.
func asList(value string) []string {
	document, err := setting.Parse("", []byte(value))
	if err != nil || !document.Root().IsList() {
		return nil
	}
	if items := document.Root().Words(); document.Err() == nil {
		return items
	}
	return nil
}
