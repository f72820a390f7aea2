package otlp

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/stormproof/stormproof/internal/export"
)

type protoSyntax struct{}

func tag(out []byte, f field, wire protowire.Type) []byte {
	return protowire.AppendTag(out, protowire.Number(f.number), wire)
}

func (protoSyntax) document(out []byte, fields content) []byte { return fields(out) }

func (protoSyntax) message(out []byte, f field, fields content) []byte {
	out = tag(out, f, protowire.BytesType)
	start := len(out)
	out = fields(out)
	var length [10]byte
	return slices.Insert(out, start, protowire.AppendVarint(length[:0], uint64(len(out)-start))...)
}

func (protoSyntax) list(out []byte, _ field, elements content) []byte { return elements(out) }

func (p protoSyntax) element(out []byte, f field, fields content) []byte {
	return p.message(out, f, fields)
}

func (protoSyntax) id(out []byte, f field, id []byte) []byte {
	return protowire.AppendBytes(tag(out, f, protowire.BytesType), id)
}

func (protoSyntax) number(out []byte, f field, n uint32) []byte {
	if n == 0 {
		return out
	}
	return protowire.AppendVarint(tag(out, f, protowire.VarintType), uint64(n))
}

func (protoSyntax) flags(out []byte, f field, bits uint32) []byte {
	if bits == 0 {
		return out
	}
	return protowire.AppendFixed32(tag(out, f, protowire.Fixed32Type), bits)
}

func (protoSyntax) time(out []byte, f field, nanos int64) []byte {
	return protowire.AppendFixed64(tag(out, f, protowire.Fixed64Type), uint64(nanos))
}

func (protoSyntax) scalar(out []byte, f field, v export.Value) []byte {
	switch v.Kind {
	case export.Bool, export.Int:
		return protowire.AppendVarint(tag(out, f, protowire.VarintType), uint64(v.Number))
	case export.Double:
		return protowire.AppendFixed64(tag(out, f, protowire.Fixed64Type), uint64(v.Number))
	}
	return protowire.AppendBytes(tag(out, f, protowire.BytesType), v.Text)
}
