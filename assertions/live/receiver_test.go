package live

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// sender is a client of both protocols.
type sender struct {
	*judging
	receiver *Receiver
	http     *http.Client
	conn     *grpc.ClientConn
}

func listen(t *testing.T, c Config, access Access, trust *tls.Config) *sender {
	r, err := Listen("0", access)
	must(t, err)
	s := &sender{judging: begin(t, c, r.Judge), receiver: r, http: &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}}
	security := insecure.NewCredentials()
	if trust != nil {
		security = credentials.NewTLS(trust)
	}
	s.conn, err = grpc.NewClient(r.listener.Addr().String(), grpc.WithTransportCredentials(security), grpc.WithNoProxy())
	must(t, err)
	t.Cleanup(func() {
		s.http.CloseIdleConnections()
		must(t, s.conn.Close())
	})
	return s
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// ask takes headers as pairs of a name and a value.
func ask(t *testing.T, client *http.Client, method, url string, body []byte, headers ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	must(t, err)
	body, err = io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return answer{response.StatusCode, response.Header, body}
}

func (s *sender) post(body []byte, headers ...string) answer {
	s.t.Helper()
	return ask(s.t, s.http, "POST", s.receiver.URL()+"/v1/traces", body, append([]string{"Content-Type", typeProtobuf}, headers...)...)
}

func (s *sender) export(record []byte, headers ...string) *status.Status {
	var request collector.ExportTraceServiceRequest
	must(s.t, proto.Unmarshal(record, &request))
	_, err := collector.NewTraceServiceClient(s.conn).Export(metadata.AppendToOutgoingContext(s.t.Context(), headers...), &request, grpc.UseCompressor("gzip"))
	return status.Convert(err)
}

func zipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, err := w.Write(data)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

func TestOnePortTakesEveryProtocolAndSeveralRuns(t *testing.T) {
	t.Parallel()
	s := listen(t, Config{}, Access{}, nil)
	first, second := spantest.NewScene().End(), spantest.NewScene().End()
	for i, span := range first {
		second[i].Run = "run-2"
		for j, span := range []*spantest.Span{span, second[i]} {
			got, want := answer{status: http.StatusOK}, ""
			switch (i + j) % 4 {
			case 0:
				must(t, s.export(protobuf(t, span)).Err())
			case 1:
				got = s.post(protobuf(t, span))
			case 2:
				got = s.post(zipped(t, protobuf(t, span)), "Content-Encoding", "gzip")
			case 3:
				got, want = s.post(spantest.JSON([]*spantest.Span{span}), "Content-Type", "application/json; charset=utf-8"), "{}"
			}
			if got.status != http.StatusOK || string(got.body) != want {
				t.Fatalf("span %d got %d %q", i, got.status, got.body)
			}
		}
	}
	must(t, s.export(nil).Err())
	for _, empty := range []answer{s.post(nil), s.post([]byte("{}"), "Content-Type", typeJSON), s.post([]byte(`{"resourceSpans":[],"later":1}`), "Content-Type", typeJSON)} {
		if empty.status != http.StatusOK {
			t.Errorf("an empty request got %d %q", empty.status, empty.body)
		}
	}
	s.interrupt()
	if runs := s.ends(assertions.Pass).Runs; len(runs) != 2 || len(s.told) > 0 {
		t.Errorf("it judged %d runs, and told %q", len(runs), s.told)
	}
}

func TestRefusedRequestsSayWhyAndLeaveNoSpan(t *testing.T) {
	t.Parallel()
	s := listen(t, Config{}, Access{}, nil)
	spans := spantest.NewScene().End()
	good, text := protobuf(t, spans...), spantest.JSON(spans[:1])
	for _, c := range []struct {
		name string
		got  answer
		want int
		form string
	}{
		{"cut protobuf", s.post(good[:len(good)-3]), 400, typeProtobuf},
		{"cut JSON", s.post(text[:len(text)-9], "Content-Type", typeJSON), 400, typeJSON},
		{"protobuf as JSON", s.post(good, "Content-Type", typeJSON), 400, typeJSON},
		{"JSON as protobuf", s.post(text), 400, typeProtobuf},
		{"undeclared zstd", s.post([]byte("\x28\xb5\x2f\xfd")), 400, typeProtobuf},
		{"false gzip", s.post(good, "Content-Encoding", "gzip"), 400, typeProtobuf},
		{"a page's origin", s.post(good, "Origin", "http://page.example"), 403, typeProtobuf},
		{"a page's host", s.post(good, "Host", "page.example:4318"), 403, typeProtobuf},
		{"metrics", ask(t, s.http, "POST", s.receiver.URL()+"/v1/metrics", good, "Content-Type", typeJSON), 404, typeJSON},
		{"GET", ask(t, s.http, "GET", s.receiver.URL()+"/v1/traces", nil), 405, typeProtobuf},
		{"large once unpacked", s.post(zipped(t, make([]byte, largestRequest+1)), "Content-Encoding", "gzip"), 413, typeProtobuf},
		{"a form", s.post(text, "Content-Type", "text/plain"), 415, typeProtobuf},
		{"brotli", s.post(good, "Content-Encoding", "br"), 415, typeProtobuf},
	} {
		var why statuspb.Status
		err := map[string]func([]byte, proto.Message) error{typeJSON: protojson.Unmarshal, typeProtobuf: proto.Unmarshal}[c.form](c.got.body, &why)
		if c.got.status != c.want || c.got.header.Get("Content-Type") != c.form || err != nil || why.GetMessage() == "" {
			t.Errorf("%s: got %d %v %q, want %d", c.name, c.got.status, c.got.header, c.got.body, c.want)
		}
	}
	large := wrapperspb.Bytes(make([]byte, largestRequest))
	for _, c := range []struct {
		method  string
		request proto.Message
		packing string
		want    codes.Code
	}{
		{"/opentelemetry.proto.collector.logs.v1.LogsService/Export", wrapperspb.Bytes(nil), "identity", codes.Unimplemented},
		{exportMethod, wrapperspb.String("\x12\x7f"), "identity", codes.InvalidArgument},
		{exportMethod, large, "identity", codes.ResourceExhausted},
		{exportMethod, large, "gzip", codes.ResourceExhausted},
	} {
		if err := s.conn.Invoke(t.Context(), c.method, c.request, new(wrapperspb.BytesValue), grpc.UseCompressor(c.packing)); status.Code(err) != c.want {
			t.Errorf("%s, %s: got %v, want %v", c.method, c.packing, err, c.want)
		}
	}
	s.tells("refused a request")
	s.interrupt()
	if <-s.ended; s.err == nil {
		t.Errorf("there is a verdict:\n%s", inWords(s.result, nil))
	}
}

func TestAVerifierThatIsBehindPushesBack(t *testing.T) {
	t.Parallel()
	for _, full := range []string{"turn", "slots"} {
		t.Run(full, func(t *testing.T) {
			t.Parallel()
			s, record := listen(t, Config{}, Access{}, nil), protobuf(t, spantest.NewScene().End()...)
			room := map[string]chan struct{}{"turn": s.receiver.turn, "slots": s.receiver.slots}[full]
			for range cap(room) {
				room <- struct{}{}
			}
			if got := s.post(record); got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") != "1" {
				t.Errorf("HTTP got %d %v", got.status, got.header)
			}
			if got := s.export(record); got.Code() != codes.Unavailable || len(got.Details()) != 1 || got.Details()[0].(*errdetails.RetryInfo).GetRetryDelay().GetSeconds() != 1 {
				t.Errorf("gRPC got %v %v", got, got.Details())
			}
			<-room
			must(t, s.export(record).Err())
			s.interrupt()
			s.ends(assertions.Pass)
		})
	}
}

func TestAReceiverFailsFast(t *testing.T) {
	t.Parallel()
	s, scene := listen(t, Config{FailFast: true}, Access{}, nil), spantest.NewScene()
	scene.W2.Ack(deliver(scene, "plum"))
	s.post(protobuf(t, scene.Spans...))
	s.ends(assertions.Fail)
}

const token = "0123456789abcdef"

// secrets borrows httptest's certificate, which is for 127.0.0.1.
func secrets(t *testing.T) (Access, *tls.Config) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := t.TempDir()
	access := Access{TokenFile: filepath.Join(dir, "token"), CertFile: filepath.Join(dir, "cert"), KeyFile: filepath.Join(dir, "key")}
	appendTo(t, access.TokenFile, []byte(token+"\r\n"))
	appendTo(t, access.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	appendTo(t, access.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return access, &tls.Config{RootCAs: roots}
}

func TestATokenAndTLS(t *testing.T) {
	t.Parallel()
	access, trust := secrets(t)
	s, spans := listen(t, Config{}, access, trust), spantest.NewScene().End()
	for _, wrong := range []string{"", "Bearer", "Bearer " + token[1:], "Bearer " + token + "0", "Basic " + token} {
		if http, grpc := s.post(nil, "Authorization", wrong).status, s.export(nil, "authorization", wrong).Code(); http != 401 || grpc != codes.Unauthenticated {
			t.Errorf("%q got %d and %v", wrong, http, grpc)
		}
	}
	s.post(protobuf(t, spans[:3]...), "Authorization", "Bearer "+token)
	must(t, s.export(protobuf(t, spans[3:]...), "authorization", "bearer "+token).Err())
	s.interrupt()
	s.ends(assertions.Pass)
}

func TestListenRefusesToStart(t *testing.T) {
	t.Parallel()
	all, _ := secrets(t)
	short := filepath.Join(t.TempDir(), "short")
	appendTo(t, short, []byte("secret\n"))
	taken := listen(t, Config{}, Access{}, nil).receiver.listener.Addr().String()
	for _, c := range []struct {
		address string
		access  Access
		want    string
	}{
		{"0.0.0.0:0", Access{}, "could forge the verdict"},
		{"[::]:0", Access{TokenFile: all.TokenFile}, "could forge the verdict"},
		{"0.0.0.0:0", Access{CertFile: all.CertFile, KeyFile: all.KeyFile}, "could forge the verdict"},
		{":0", Access{CertFile: all.CertFile}, "go together"},
		{":0", Access{CertFile: all.KeyFile, KeyFile: all.CertFile}, "--tls-cert and --tls-key: "},
		{":0", Access{TokenFile: short}, "at least 16"},
		{":0", Access{TokenFile: short + "er"}, "shorter"},
		{"localhost", Access{}, "is no address"},
		{"http://127.0.0.1:4318", Access{}, "is no address"},
		{"65536", Access{}, "is no address"},
		{taken, Access{}, "already in use"},
	} {
		if _, err := Listen(c.address, c.access); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s with %+v: got %v, want %q", c.address, c.access, err, c.want)
		}
	}
}
