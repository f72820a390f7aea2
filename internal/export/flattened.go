package export

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/stormproof/stormproof/internal/contract"
)

// This file undoes what Jaeger's and Zipkin's models do to an OTLP span.

// restoreTypes goes by the attribute's name, never by how its text looks: a message
// id of "1" is a string. A text that does not parse stays, for the verifier to see.
func (s *scratch) restoreTypes() {
	for i := range s.span.Attributes {
		a := &s.span.Attributes[i]
		if a.Kind != String {
			continue
		}
		switch string(a.Key) {
		case contract.AttrSeq, contract.AttrContract, contract.AttrEpoch, contract.AttrTask,
			contract.AttrAnchors, contract.AttrLastSeq, contract.AttrAttempt, contract.AttrOpaque:
			if n, err := strconv.ParseInt(string(a.Text), 10, 64); err == nil {
				a.Value = Value{Kind: Int, Number: n}
			}
		case contract.AttrTargets:
			s.restoreInts(&a.Value)
		case contract.AttrLacks, contract.AttrPeers:
			s.restoreStrings(&a.Value)
		}
	}
}

func (s *scratch) restoreInts(value *Value) {
	list, opened := bytes.CutPrefix(value.Text, []byte("["))
	list, closed := bytes.CutSuffix(list, []byte("]"))
	n := bytes.Count(list, []byte(",")) + 1
	if !opened || !closed || n > maxElements {
		return
	}
	items := s.takeItems(n)[:0]
	if len(bytes.TrimSpace(list)) > 0 {
		for text := range bytes.SplitSeq(list, []byte(",")) {
			number, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
			if err != nil {
				return
			}
			items = append(items, Value{Kind: Int, Number: number})
		}
	}
	*value = Value{Kind: Array, Items: items}
}

func (s *scratch) restoreStrings(value *Value) {
	var texts []string
	if len(value.Text) > maxElements || json.Unmarshal(value.Text, &texts) != nil || texts == nil {
		return
	}
	*value = Value{Kind: Array, Items: s.takeItems(len(texts))}
	for i, text := range texts {
		value.Items[i] = Value{Kind: String, Text: []byte(text)}
	}
}

// addTag adds an attribute, unless the tag stands for a field of the OTLP span.
func (s *scratch) addTag(key []byte, value Value) {
	switch string(key) {
	case "span.kind":
		s.detail.Kind = enumNumber(value.Text, spanKinds)
	case "otel.scope.name", "otel.library.name":
		s.scope.Name = value.Text
	case "otel.scope.version", "otel.library.version":
		s.scope.Version = value.Text
	case "otel.status_code":
		s.detail.StatusCode = enumNumber(value.Text, statusCodes)
	case "otel.status_description":
		s.detail.StatusMessage = value.Text
	case "otel.dropped_attributes_count":
		n, _ := strconv.ParseUint(string(value.Text), 10, 32) // Zipkin has it as text
		s.span.DroppedAttributes = uint32(n) + uint32(value.Number)
	case "w3c.tracestate":
		s.detail.TraceState = value.Text
	case "error":
		if value.Kind == Bool && value.Number == 0 || string(value.Text) == "false" {
			s.span.Attributes = append(s.span.Attributes, Attribute{key, value})
			return
		}
		// Zipkin keeps the message here.
		if s.detail.StatusCode = statusError; len(s.detail.StatusMessage) == 0 && string(value.Text) != "true" {
			s.detail.StatusMessage = value.Text
		}
	default:
		s.span.Attributes = append(s.span.Attributes, Attribute{key, value})
	}
}

var serviceKey = []byte(contract.AttrService)

func (s *scratch) setService(name []byte) {
	if len(name) > 0 {
		s.resource.Attributes = append(s.resource.Attributes, Attribute{serviceKey, Value{Kind: String, Text: name}})
	}
}

// setTimes takes microseconds. A span with no start has no end either.
func (s *scratch) setTimes(start, duration int64) {
	if start > 0 {
		s.detail.Start, s.span.End = 1000*start, 1000*(start+duration)
	}
}
