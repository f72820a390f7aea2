package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strings"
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
	var values []any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&values) != nil || values == nil {
		return nil, errors.New("it is no list")
	}
	_, err := typeNumbers(values)
	return values, err
}

func typeNumbers(value any) (_ any, err error) {
	switch v := value.(type) {
	case json.Number:
		if v == StrictNaN {
			value = math.NaN()
		} else if strings.ContainsAny(v.String(), ".eE") {
			value, err = v.Float64()
		} else {
			value, err = v.Int64()
		}
		if err != nil {
			err = errors.New("a number does not fit an int64 or a float64")
		}
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = typeNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			if err == nil {
				v[key], err = typeNumbers(v[key])
			}
		}
	}
	return value, err
}
