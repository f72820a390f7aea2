package setting

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// scalar returns a value as it was typed, whatever type YAML would give it. So a
// field may be named "true", a number may be quoted, and 010 is ten.
func (v Value) scalar(want string) (text string, ok bool) {
	if !v.Given() {
		return "", false
	}
	if !v.is(yaml.ScalarNode) || v.node.Value == "" {
		v.refuseType(want)
		return "", false
	}
	if !v.checkLength(v.node.Value) {
		return "", false
	}
	return v.node.Value, true
}

// Text returns text that is not empty, or fallback if the value is left out.
func (v Value) Text(fallback string) string {
	if text, ok := v.scalar("text"); ok {
		return text
	}
	return fallback
}

// Names returns a list of names. One name needs no brackets. The result is nil
// only if the value is left out or has nothing after its colon.
func (v Value) Names() []string {
	if v.Empty() {
		return nil
	}
	if v.is(yaml.MappingNode) || strings.Contains(v.node.Value, ",") {
		v.refuseType("a list of names, such as [a, b]")
	}
	names := []string{}
	for _, item := range v.List() {
		name, _ := item.scalar("a name")
		names = append(names, name)
	}
	return names
}

// Bool returns true or false, or fallback if the value is left out.
func (v Value) Bool(fallback bool) bool {
	const want = "true or false"
	text, ok := v.scalar(want)
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	if ok {
		v.refuseType(want)
	}
	return fallback
}

// Count returns a whole number from least up, or fallback if the value is left out.
func (v Value) Count(fallback, least int) int {
	const want = "a whole number"
	text, ok := v.scalar(want)
	if !ok {
		return fallback
	}
	n, err := strconv.Atoi(plainDigits(text))
	switch {
	case n < least && (err == nil || n < 0):
		v.Refuse("%q is too small; the least is %d", text, least)
	case errors.Is(err, strconv.ErrRange):
		v.Refuse("%q is too large", text)
	case err != nil:
		v.refuseType(want)
	default:
		return n
	}
	return fallback
}

var powerOfTen = regexp.MustCompile(`^(-?\d+)[eE]\+?(\d\d?)$`)

// plainDigits writes 1_000 and 1e3 as 1000.
func plainDigits(text string) string {
	text = strings.ReplaceAll(text, "_", "")
	if match := powerOfTen.FindStringSubmatch(text); match != nil {
		zeros, _ := strconv.Atoi(match[2])
		return match[1] + strings.Repeat("0", zeros)
	}
	return text
}

// Number returns an int64 or a finite float64, or nil if the value is left out.
func (v Value) Number() any {
	const want = "a number"
	text, ok := v.scalar(want)
	if !ok {
		return nil
	}
	if n, err := strconv.ParseInt(plainDigits(text), 10, 64); err == nil {
		return n
	}
	f, err := strconv.ParseFloat(plainDigits(text), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		v.refuseType(want)
		return nil
	}
	return f
}

// Amount returns a number that is not negative, or 0 if the value is left out.
func (v Value) Amount() (amount float64) {
	switch n := v.Number().(type) {
	case int64:
		amount = float64(n)
	case float64:
		amount = n
	}
	if amount < 0 {
		v.Refuse("%q is too small; the least is 0", v.node.Value)
		return 0
	}
	return amount
}

var bareNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)

// Duration returns a duration that is not negative, or fallback if the value is
// left out. Only 0 needs no unit.
func (v Value) Duration(fallback time.Duration) time.Duration {
	const want = "a duration, such as 250ms, 5s or 1m30s"
	text, ok := v.scalar(want)
	if !ok {
		return fallback
	}
	duration, err := time.ParseDuration(unitsSpaces.ReplaceAllString(strings.ToLower(text), "$1"))
	switch {
	case bareNumber.MatchString(text) && err != nil:
		v.Refuse("the duration %q has no unit; did you mean %q?", text, text+"s")
	case err != nil:
		v.refuseType(want)
	case duration < 0:
		v.Refuse("%q is too small; the least is 0", text)
	default:
		return duration
	}
	return fallback
}

// unitsSpaces matches a unit with the spaces around it, as in "1 m 30 s".
var unitsSpaces = regexp.MustCompile(`\s*([a-zµ]+)\s*`)
