// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word closest to word, or "" when none is near.
// Case is ignored, and the earlier of two equally near words wins.
func Nearest(word string, known []string) string {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	// Two edits cover a swapped pair of letters; longer words may be further off.
	limit := min(max(2, length/3), length-1)
	if runes := []rune(word); length == 2 && slices.Contains(known, string([]rune{runes[1], runes[0]})) {
		return string([]rune{runes[1], runes[0]}) // two edits, which would reach any word so short
	}
	nearest := ""
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance <= limit {
			nearest, limit = candidate, distance-1
		}
	}
	if nearest == "" && length >= 3 {
		return completion(word, known)
	}
	return nearest
}

// completion returns the first known word that starts with word, or that word starts with.
func completion(word string, known []string) string {
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if strings.HasPrefix(lower, word) || len(lower) >= 3 && strings.HasPrefix(word, lower) {
			return candidate
		}
	}
	return ""
}

// Unknown says that word is no known `what`, and offers the nearest or all of them.
func Unknown(what, word string, known []string) string {
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", what, word, nearest)
	}
	if len(known) == 0 {
		return fmt.Sprintf("unknown %s %q; none is declared", what, word)
	}
	quoted := make([]string, len(known))
	for i, name := range known {
		quoted[i] = strconv.Quote(name)
	}
	return fmt.Sprintf("unknown %s %q; use one of %s", what, word, strings.Join(quoted, ", "))
}
