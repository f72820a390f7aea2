package layout

import "strings"

// Error is a mistake in a topology, with its place.
type Error struct {
	// Path leads to the mistake by the keys of a topology file, with list
	// positions from 0: bolts, count, inputs, 0, fields, 1.
	Path    []string
	Message string
}

func (e *Error) Error() string {
	if len(e.Path) == 0 {
		return e.Message
	}
	return strings.Join(e.Path, ".") + ": " + e.Message
}
