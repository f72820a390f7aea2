package export

import (
	"bytes"
	"cmp"

	"github.com/valyala/fastjson"

	"github.com/stormproof/stormproof/internal/contract"
)

func (d *jsonDecoder) zipkinSpan(v *fastjson.Value) {
	d.flattened = true
	span := d.beginLoneSpan()
	d.setService(v.GetStringBytes("localEndpoint", "serviceName"))
	d.id(v.Get("traceId"), "traceId", span.Trace[:])
	span.ID, span.Parent = d.spanID(v.Get("id"), "id"), d.spanID(v.Get("parentId"), "parentId")
	d.setTimes(d.integer(v.Get("timestamp"), "timestamp"), d.integer(v.Get("duration"), "duration"))
	tags := v.Get("tags")
	if !isAbsent(tags) && tags.Type() != fastjson.TypeObject {
		d.reject(tags, "tags", "an object")
	}
	tags.GetObject().Visit(func(key []byte, tag *fastjson.Value) {
		switch {
		// Zipkin has no resource, so its attributes are among the tags.
		case string(key) == contract.AttrRun, string(key) == contract.AttrInstance:
			d.resource.Attributes = append(d.resource.Attributes, Attribute{key, d.untyped(tag, 0)})
		case hasPrefix(key, "otlp.link."):
			d.zipkinLink(tag)
		default:
			d.addTag(key, d.untyped(tag, 0))
		}
	})
	if d.detailed {
		d.zipkinDetail(v)
	}
	d.endSpan()
}

// zipkinLink reads the Collector's "trace|span|state|{attributes}|dropped".
func (d *jsonDecoder) zipkinLink(tag *fastjson.Value) {
	bar := []byte("|")
	trace, rest, found := bytes.Cut(tag.GetStringBytes(), bar)
	id, rest, _ := bytes.Cut(rest, bar)
	link := extend(&d.span.Links)
	var ok bool
	if link.ID, ok = parseSpanID(id); !found || !ok || !parseID(trace, link.Trace[:]) {
		d.reject(tag, "a link", "two ids with a | between them")
	}
	if d.detailed {
		detail := extend(&d.detail.Links)
		detail.TraceState, rest, _ = bytes.Cut(rest, bar)
		detail.Attributes, _ = d.zipkinAttributes(rest)
	}
}

// zipkinAttributes reads "{attributes}|dropped", which ends a link or an event.
func (d *jsonDecoder) zipkinAttributes(text []byte) (list []Attribute, ok bool) {
	end := bytes.LastIndexByte(text, '|')
	if end < 0 || end > maxElements {
		return nil, false
	}
	object, err := fastjson.ParseBytes(text[:end])
	if err != nil || object.Type() != fastjson.TypeObject {
		return nil, false
	}
	object.GetObject().Visit(func(key []byte, v *fastjson.Value) {
		list = append(list, Attribute{key, d.untyped(v, 0)})
	})
	return list, true
}

// zipkinEndpoints gives the attribute for each field of an endpoint.
var zipkinEndpoints = []struct{ endpoint, field, key string }{
	{"localEndpoint", "ipv4", "network.local.address"},
	{"localEndpoint", "ipv6", "network.local.address"},
	{"localEndpoint", "port", "network.local.port"},
	{"remoteEndpoint", "serviceName", "peer.service"},
	{"remoteEndpoint", "ipv4", "network.peer.address"},
	{"remoteEndpoint", "ipv6", "network.peer.address"},
	{"remoteEndpoint", "port", "network.peer.port"},
}

func (d *jsonDecoder) zipkinDetail(v *fastjson.Value) {
	d.detail.Name = v.GetStringBytes("name")
	d.detail.Kind = cmp.Or(enumNumber(v.GetStringBytes("kind"), spanKinds), d.detail.Kind)
	for _, e := range zipkinEndpoints {
		if value := v.Get(e.endpoint, e.field); !isAbsent(value) && Find(d.span.Attributes, e.key).Kind == Empty {
			d.addTag([]byte(e.key), d.untyped(value, 0))
		}
	}
	for _, annotation := range v.GetArray("annotations") {
		event := extend(&d.detail.Events)
		event.Time = 1000 * int64(d.count(annotation.Get("timestamp"), 63))
		event.Name = annotation.GetStringBytes("value")
		name, rest, _ := bytes.Cut(event.Name, []byte("|"))
		if attributes, ok := d.zipkinAttributes(rest); ok {
			event.Name, event.Attributes = name, attributes
		}
	}
}
