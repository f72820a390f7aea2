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
	Command, Stream, Name string
	Task                  int
	Level                 *int
	spurnsTaskIDs         bool

	PID, ID, Tuple, Anchors, Msg, Params json.RawMessage
}

// parse reads a JSON object, of whose memory m keeps parts.
func (m *message) parse(object []byte) (err error) {
	if !json.Valid(object) {
		return json.Unmarshal(object, new(any))
	}
	for key, value := range values.Members(object) {
		switch string(values.Unquote(key)) {
		case "command":
			m.Command, err = parseString(value)
		case "stream":
			m.Stream, err = parseString(value)
		case "name":
			m.Name, err = parseString(value)
		case "task":
			m.Task, err = parseAs[int](value)
		case "level":
			m.Level, err = parseAs[*int](value)
		case "need_task_ids":
			if m.spurnsTaskIDs = string(value) == "false"; !m.spurnsTaskIDs {
				_, err = parseAs[bool](value)
			}
		case "pid":
			m.PID = value
		case "id":
			m.ID = value
		case "tuple":
			m.Tuple = value
		case "anchors":
			m.Anchors = value
		case "msg":
			m.Msg = value
		case "params":
			m.Params = value
		}
		if err != nil {
			return fmt.Errorf("its %s has the wrong type", key)
		}
	}
	return nil
}

func parseString(value []byte) (string, error) {
	if value[0] == '"' {
		return string(values.Unquote(value)), nil
	}
	return parseAs[string](value)
}

func parseAs[T any](value []byte) (parsed T, err error) {
	err = json.Unmarshal(value, &parsed)
	return parsed, err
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
	text := make([]byte, 0, 128)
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
	if err := m.parse(values.StrictJSON(text)); err != nil {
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
	if len(raw) == 0 || raw[0] == 'n' {
		return ""
	} else if raw[0] == '"' {
		return string(values.Unquote(raw))
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw) // it is valid
	return strings.ReplaceAll(compact.String(), values.StrictNaN, "NaN")
}

// anchors returns an emit's anchors, of which one needs no brackets.
func (m *message) anchors() (ids []string) {
	if len(m.Anchors) == 0 || m.Anchors[0] == 'n' {
		return nil
	} else if m.Anchors[0] != '[' {
		return []string{text(m.Anchors)}
	}
	for _, id := range values.Members(m.Anchors) {
		ids = append(ids, text(id))
	}
	return ids
}

func (m *message) wantsTaskIDs() bool { return m.Task == 0 && !m.spurnsTaskIDs }

func (m *message) values() ([]any, error) {
	parsed, err := values.ParseJSON(m.Tuple)
	if err != nil {
		return nil, breach{fmt.Errorf(`emitted a wrong "tuple": %w`, err), m.Tuple}
	}
	return parsed, nil
}
