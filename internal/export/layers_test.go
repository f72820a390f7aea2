package export

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"google.golang.org/protobuf/encoding/protowire"
)

// Neither compressor can fail on a buffer.
func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))

func zstded(data []byte) []byte { return zstdEncoder.EncodeAll(data, nil) }

func framed(record []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(record))), record...)
}

func inUTF16(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// packings has each way to write a sample, one record at a time.
func (s sample) packings() map[string][][]byte {
	all := map[string][][]byte{}
	for i, journal := range s.journal {
		proto, json := journal[lengthSize:], s.json[i]
		for name, record := range map[string][]byte{
			"bare protobuf":     proto,
			"framed zstd proto": framed(zstded(proto)),
			"framed zstd JSON":  framed(zstded(json)),
			"framed JSON":       framed(json),
			"zstd journal":      zstded(journal),
			"zstd JSON":         zstded(json),
			"gzip journal":      gzipped(journal),
			"gzip of zstd":      gzipped(framed(zstded(proto))),
			"padded journal":    append(make([]byte, 5+i), journal...),
			"UTF-16":            inUTF16(binary.LittleEndian, byteOrderMark+string(json)),
			"unmarked UTF-16":   inUTF16(binary.LittleEndian, string(json)),
			"gzip of UTF-16BE":  gzipped(inUTF16(binary.BigEndian, string(json))),
		} {
			all[name] = append(all[name], record)
		}
	}
	return all
}

func TestLayersLeaveTheSpansAlone(t *testing.T) {
	for seed := range uint64(8) {
		s := newSample(t, seed, 3)
		want := slices.Concat(s.lines...)
		for name, records := range s.packings() {
			data := slices.Concat(records...)
			if got, notes, err := readAll(data); err != nil || len(notes) > 0 || !slices.Equal(got, want) {
				t.Errorf("seed %d, %s: %d spans of %d, notes %q, error %v", seed, name, len(got), len(want), notes, err)
			}
			got, notes, err := readAll(data[:len(data)-20])
			if err != nil || len(notes) != 1 || len(got) < len(want)-len(s.lines[2]) || !slices.Equal(got, want[:len(got)]) {
				t.Errorf("seed %d, %s, torn: %d spans of %d, notes %q, error %v", seed, name, len(got), len(want), notes, err)
			}
		}
	}
}

func TestDamageUnderCompressionIsAnError(t *testing.T) {
	for name, records := range newSample(t, 1, 3).packings() {
		if !strings.Contains(name, "zstd") && !strings.Contains(name, "gzip") {
			continue
		}
		records[1][len(records[1])/2] ^= 0x55
		if _, _, err := readAll(slices.Concat(records...)); err == nil || !strings.Contains(err.Error(), "byte offset") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLogsAndMetricsInProtobufAreNamed(t *testing.T) {
	logs, metrics := plog.NewLogs(), pmetric.NewMetrics()
	logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().SetTimestamp(1)
	metrics.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics().AppendEmpty().SetName("queue.size")
	logsProto, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	metricsProto, otherErr := new(pmetric.ProtoMarshaler).MarshalMetrics(metrics)
	if err := errors.Join(err, otherErr); err != nil {
		t.Fatal(err)
	}
	for want, proto := range map[unreadForm][]byte{otlpLogs: logsProto, otlpMetrics: metricsProto} {
		for _, data := range [][]byte{proto, framed(proto), framed(zstded(proto))} {
			if _, _, err := readAll(data); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
}

func endless(start, repeated string) io.Reader {
	block := strings.Repeat(repeated, headSize)
	rest := strings.NewReader(start)
	return readerFunc(func(p []byte) (int, error) {
		if rest.Len() == 0 {
			rest.Reset(block)
		}
		return rest.Read(p)
	})
}

func TestLimitsStopEndlessInput(t *testing.T) {
	deep := []byte(oneSpan)
	for range maxLayers + 1 {
		deep = gzipped(deep)
	}
	crowded := bytes.Repeat([]byte{9<<3 | 2, 0}, maxElements+1)
	for _, tag := range []byte{0x12, 0x12, 0x0a} {
		crowded = protowire.AppendBytes([]byte{tag}, crowded)
	}
	zeros := zstded(make([]byte, 16<<20))
	for want, input := range map[error]io.Reader{
		errRecordSize: endless(`{"resourceSpans":"`, "a"),
		errJSONValues: endless(`{"SpanContext":{"SpanID":"1"},"a":[`, "0,"),
		errJSONDepth:  endless(`{"resourceSpans":`, "["),
		errElements:   bytes.NewReader(framed(crowded)),
		errEmpties:    endless(oneSpan, "{}\n"),
		errPadding:    endless(oneSpan, "\x00"),
		errLayers:     bytes.NewReader(deep),
		errExpansion:  bytes.NewReader(bytes.Repeat(slices.Concat(zstded([]byte(oneSpan)), zeros), 100)),
	} {
		if _, err := Read([]string{"-"}, input, func(*Span) {}); err == nil || !strings.Contains(err.Error(), want.Error()) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if _, _, err := readAll(framed(bytes.Repeat(zeros, 100))); err == nil || !strings.Contains(err.Error(), errRecordSize.Error()) {
		t.Errorf("a record that unpacks too far: got %v", err)
	}
}

func FuzzLayers(f *testing.F) {
	for _, records := range newSample(f, 5, 1).packings() {
		f.Add(records[0])
	}
	f.Fuzz(checkBothReads)
}
