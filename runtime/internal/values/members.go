package values

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// Members yields the keys and values of a valid JSON object, as they are spelled, or an
// array's elements with nil keys. It is several times as fast as decoding by reflection.
func Members(valid []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for at, start, depth := 0, 0, 0; at < len(valid); at++ {
			switch char := valid[at]; char {
			case '"':
				for at++; valid[at] != '"'; at++ {
					if valid[at] == '\\' {
						at++
					}
				}
			case '[', '{':
				if depth++; depth == 1 {
					start = at + 1
				}
			case ':':
				if depth == 1 {
					key, start = bytes.TrimSpace(valid[start:at]), at+1
				}
			case ',', ']', '}':
				if depth == 1 {
					value := bytes.TrimSpace(valid[start:at])
					if start = at + 1; len(value) > 0 && !yield(key, value) {
						return
					}
				}
				if char != ',' {
					depth--
				}
			}
		}
	}
}

// Unquote returns the content of a valid JSON string. It may share the string's memory.
func Unquote(valid []byte) []byte {
	if content := valid[1 : len(valid)-1]; bytes.IndexByte(content, '\\') < 0 && utf8.Valid(content) {
		return content
	}
	var content string
	_ = json.Unmarshal(valid, &content) // it is valid
	return []byte(content)
}
