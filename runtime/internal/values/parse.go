package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// StrictNaN stands for NaN in strict JSON. It is a number that no float64 can hold.
const StrictNaN = "7e777777"

var stringOrWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// StrictJSON rewrites the words that Python adds to JSON as Storm's parser reads
// them: NaN is a number, and Infinity and -Infinity are strings.
func StrictJSON(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return stringOrWord.ReplaceAllFunc(text, func(found []byte) []byte {
		switch found[0] {
		case '"':
			return found
		case 'N':
			return []byte(StrictNaN)
		}
		return []byte(`"` + string(found) + `"`)
	})
}

// ParseJSON reads a JSON array as a tuple's values. A number is an int64 unless
// it has a point or an exponent.
func ParseJSON(text []byte) ([]any, error) {
	if !json.Valid(text) || bytes.TrimSpace(text)[0] != '[' {
		return nil, errors.New("it is no list")
	}
	return parseList(text, 0)
}

func parseList(text []byte, depth int) ([]any, error) {
	list := []any{}
	for _, element := range Members(text) {
		value, err := parseValue(element, depth)
		if err != nil {
			return nil, err
		}
		list = append(list, value)
	}
	return list, nil
}

func parseMap(text []byte, depth int) (_ map[string]any, err error) {
	entries := map[string]any{}
	for key, value := range Members(text) {
		if entries[string(Unquote(key))], err = parseValue(value, depth); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func parseValue(text []byte, depth int) (value any, err error) {
	switch first := text[0]; {
	case first == 'n':
		return nil, nil
	case first == 't' || first == 'f':
		return first == 't', nil
	case first == '"':
		return string(Unquote(text)), nil
	case (first == '[' || first == '{') && depth == MaxDepth:
		return nil, fmt.Errorf("it nests more than %d deep", MaxDepth)
	case first == '[':
		return parseList(text, depth+1)
	case first == '{':
		return parseMap(text, depth+1)
	case string(text) == StrictNaN:
		return math.NaN(), nil
	case bytes.ContainsAny(text, ".eE"):
		value, err = strconv.ParseFloat(string(text), 64)
	default:
		value, err = strconv.ParseInt(string(text), 10, 64)
	}
	if err != nil {
		return nil, errors.New("a number does not fit an int64 or a float64")
	}
	return value, nil
}
