package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSON writes a result for programs. It leaves out the result's notes, which
// are about files, so that the same spans always give the same bytes.
func JSON(w io.Writer, r *Result) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	// encoding/json leaves some characters raw that a terminal would obey.
	var out strings.Builder
	for _, c := range string(encoded) {
		if c == '\n' || strconv.IsGraphic(c) {
			out.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err = io.WriteString(w, out.String()+"\n")
	return err
}
