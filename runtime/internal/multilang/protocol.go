package multilang

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

// largestMessage leaves room for the largest tuple with its escapes.
const largestMessage = 32 << 20

const frameEnd = "\nend\n"

// message is anything that a child says.
type message struct {
	PID     json.RawMessage `json:"pid"`
	Command string          `json:"command"`

	ID          json.RawMessage `json:"id"`
	Tuple       json.RawMessage `json:"tuple"`
	Stream      string          `json:"stream"`
	Task        int             `json:"task"`
	Anchors     json.RawMessage `json:"anchors"`
	NeedTaskIDs *bool           `json:"need_task_ids"`

	Msg    json.RawMessage `json:"msg"`
	Level  *int            `json:"level"`
	Name   string          `json:"name"`
	Params json.RawMessage `json:"params"`
}

// breach is something that a child said and must not.
type breach struct {
	error
	// said may hold a tuple's values, so it is for the log alone.
	said []byte
}

func breachf(format string, args ...any) error { return breach{error: fmt.Errorf(format, args...)} }

func excerpt(text []byte) string {
	return printable.Clip(strings.TrimSpace(string(text[:min(len(text), 400)])), 80)
}

// readMessage reads JSON up to a line that says "end".
func readMessage(in *bufio.Reader) (m message, err error) {
	var text []byte
	for lineStart, blank := 0, 0; ; {
		part, err := in.ReadSlice('\n')
		if text = append(text, part...); len(text) > largestMessage {
			return m, breachf("sent a message of over %d MiB", largestMessage>>20)
		}
		// Stray output may never be followed by "end", so it is caught at once.
		begun := bytes.TrimLeft(text[blank:], " \t\r\n\ufeff")
		if blank = len(text) - len(begun); len(begun) > 0 && begun[0] != '{' {
			return m, breach{errors.New("printed what is not the multilang protocol; print to standard error instead"), begun}
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return m, err
		}
		if string(bytes.TrimRight(text[lineStart:], "\r\n")) == "end" {
			text = text[blank:lineStart]
			break
		}
		lineStart = len(text)
	}
	if err := json.Unmarshal(values.StrictJSON(text), &m); err != nil {
		return m, breach{fmt.Errorf("sent what is no multilang message: %w", err), text}
	}
	return m, nil
}

func frame(value any) []byte {
	text, _ := json.Marshal(value) // it holds only what came from JSON or YAML
	return append(text, frameEnd...)
}

// text returns a JSON string's content, other JSON as it is, and "" for null.
func text(raw json.RawMessage) string {
	var content string
	if len(raw) == 0 || json.Unmarshal(raw, &content) == nil {
		return content
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw) // it is valid
	return strings.ReplaceAll(compact.String(), values.StrictNaN, "NaN")
}

// anchors returns an emit's anchors, of which one needs no brackets.
func (m *message) anchors() (ids []string) {
	var list []json.RawMessage
	if json.Unmarshal(m.Anchors, &list) != nil && len(m.Anchors) > 0 {
		list = append(list, m.Anchors)
	}
	for _, id := range list {
		ids = append(ids, text(id))
	}
	return ids
}

func (m *message) wantsTaskIDs() bool { return m.Task == 0 && (m.NeedTaskIDs == nil || *m.NeedTaskIDs) }

func (m *message) values() ([]any, error) {
	parsed, err := values.ParseJSON(m.Tuple)
	if err != nil {
		return nil, breach{fmt.Errorf(`emitted a wrong "tuple": %w`, err), m.Tuple}
	}
	return parsed, nil
}
