package stored

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Values numbers the values of a run from 0, by the text that a file would have
// for them. A file has no types and may pad its cells, so 7, "7" and " 7" are one.
type Values struct {
	numbers map[string]int
	// fractions has the numbers that are not whole, which can be written in many ways.
	fractions map[float64]int
	all       []value
}

type value struct {
	text string
	// due counts the messages for which it should be in the file.
	due int
}

var pointZero = regexp.MustCompile(`^(-?\d+)\.0+$`)

// Add returns the number of a value, given as canonical JSON. It is not ok unless that is a number, or a text that is not blank.
func (v *Values) Add(canonical json.RawMessage, due bool) (number int, ok bool) {
	text := string(canonical)
	isNumber := strings.IndexAny(text, "-0123456789") == 0
	if !isNumber && (!strings.HasPrefix(text, `"`) || json.Unmarshal(canonical, &text) != nil) {
		return 0, false
	}
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); text == "" {
		return 0, false
	}
	if v.numbers == nil {
		v.numbers, v.fractions = map[string]int{}, map[float64]int{}
	}
	number, seen := v.numbers[text]
	if !seen {
		number = len(v.all)
		v.numbers[text], v.all = number, append(v.all, value{text: text})
	}
	if isNumber && strings.ContainsAny(text, ".e") {
		fraction, _ := strconv.ParseFloat(text, 64) // it is JSON
		v.fractions[fraction] = number
	}
	if due {
		v.all[number].due++
	}
	return number, true
}

// find returns the number of the value that a cell surely is.
func (v *Values) find(cell string) (number int, found bool) {
	if number, found = v.numbers[cell]; found || !strings.ContainsAny(cell, ".eE") {
		return number, found
	}
	if whole := pointZero.FindStringSubmatch(cell); whole != nil {
		number, found = v.numbers[whole[1]]
		return number, found
	}
	n, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, false
	}
	// With an exponent, a whole number is exact only if all its digits are shown: 1.2E+01, but not 1E+01.
	if strings.ContainsAny(cell, "eE") && n == math.Trunc(n) && n != 0 && math.Abs(n) < math.Pow10(precision(cell)) {
		number, found = v.numbers[strconv.FormatInt(int64(n), 10)]
	} else {
		number, found = v.fractions[n]
	}
	return number, found
}

func (v *Values) has(cell string) bool {
	_, found := v.find(cell)
	return found
}
