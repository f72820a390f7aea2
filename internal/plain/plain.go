// Package plain writes numbers and lists as a sentence needs them.
package plain

import (
	"fmt"
	"strconv"
	"strings"
)

type count interface{ ~int | ~int32 | ~int64 }

// Number writes a count with commas between its thousands.
func Number[N count](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural returns the form of a regular noun that goes with n.
func Plural[N count](n N, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "py"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"):
		return noun + "es"
	}
	return noun + "s"
}

// Count writes a count and its noun, as in "1,000 copies".
func Count[N count](n N, noun string) string {
	return Number(n) + " " + Plural(n, noun)
}

const listLimit = 8

// List joins the first few items with commas and "and", and counts the rest.
func List[T any](items []T) string {
	var words []string
	for _, item := range items[:min(len(items), listLimit)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > listLimit {
		words = append(words, Number(len(items)-listLimit)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
