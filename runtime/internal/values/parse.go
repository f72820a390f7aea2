package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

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
		if strings.ContainsAny(v.String(), ".eE") {
			value, err = v.Float64()
		} else {
			value, err = v.Int64()
		}
		if err != nil {
			err = fmt.Errorf("the number %.40s does not fit an int64 or a float64", v)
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
