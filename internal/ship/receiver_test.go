package ship

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// TestMain keeps the user's own OTLP settings out of the tests.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
			if err := os.Unsetenv(name); err != nil {
				panic(err)
			}
		}
	}
	m.Run()
}

type response = collectorpb.ExportTraceServiceResponse

// receiver is an OTLP server on loopback.
type receiver struct {
	collectorpb.UnimplementedTraceServiceServer
	scheme  string
	address string
	tls     *tls.Config
	// answer may answer the nth request in place of accepting it.
	answer func(ctx context.Context, n int) (*response, error)
	stop   func()

	mu            sync.Mutex
	requests      int
	seen          map[int64]int // by tuple.seq
	largest       int
	authorization string
}

func forEachProtocol(t *testing.T, test func(t *testing.T, r *receiver)) {
	for _, scheme := range []string{"http", "grpc"} {
		t.Run(scheme, func(t *testing.T) {
			test(t, &receiver{scheme: scheme, address: "127.0.0.1:0", seen: map[int64]int{}})
		})
	}
}

// start listens, on the same port as before if it has been stopped.
func (r *receiver) start(t *testing.T) {
	listener, err := net.Listen("tcp", r.address)
	if err != nil {
		t.Fatal(err)
	}
	r.address = listener.Addr().String()
	var serve func(net.Listener) error
	var stop func()
	if r.scheme == "grpc" {
		var options []grpc.ServerOption
		if r.tls != nil {
			options = append(options, grpc.Creds(credentials.NewTLS(r.tls)))
		}
		server := grpc.NewServer(options...)
		collectorpb.RegisterTraceServiceServer(server, r)
		serve, stop = server.Serve, server.Stop
	} else {
		if r.tls != nil {
			listener = tls.NewListener(listener, r.tls)
		}
		server := &http.Server{Handler: r}
		serve, stop = server.Serve, func() { _ = server.Close() }
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = serve(listener) })
	r.stop = func() { stop(); serving.Wait() }
	t.Cleanup(r.stop)
}

func (r *receiver) endpoint(t *testing.T) *Endpoint {
	scheme := r.scheme
	if r.tls != nil {
		scheme += "s"
	}
	e, err := Configure(scheme+"://"+r.address, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (r *receiver) Export(ctx context.Context, request *collectorpb.ExportTraceServiceRequest) (*response, error) {
	r.mu.Lock()
	r.requests++
	n := r.requests
	r.largest = max(r.largest, proto.Size(request))
	r.authorization = strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")
	r.mu.Unlock()
	if r.answer != nil {
		if answer, err := r.answer(ctx, n); answer != nil || err != nil {
			return answer, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, span := range resource.GetScopeSpans()[0].GetSpans() {
			for _, a := range span.GetAttributes() {
				if a.GetKey() == "tuple.seq" {
					r.seen[a.GetValue().GetIntValue()]++
				}
			}
		}
	}
	return &response{}, nil
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	request, err := decodeRequest(in)
	if err != nil || in.URL.Path != "/v1/traces" || in.Header.Get("Content-Type") != protobufType {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	ctx := metadata.NewIncomingContext(in.Context(), metadata.Pairs("authorization", in.Header.Get("Authorization")))
	var answer proto.Message
	answer, err = r.Export(ctx, request)
	w.Header().Set("Content-Type", protobufType)
	if err != nil {
		answer = status.Convert(err).Proto()
		w.WriteHeader(map[codes.Code]int{codes.Unavailable: 503, codes.Unauthenticated: 401}[status.Code(err)])
	}
	body, _ := proto.Marshal(answer)
	_, _ = w.Write(body)
}

func decodeRequest(in *http.Request) (request *collectorpb.ExportTraceServiceRequest, err error) {
	body := in.Body
	if os.Getenv(prefix+"COMPRESSION") != "" {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	request = &collectorpb.ExportTraceServiceRequest{}
	return request, proto.Unmarshal(data, request)
}

func (r *receiver) distinct() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.seen)
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
