package ship

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answers(code int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body) // the client notices
	}
}

// shipThree ships three spans, and returns the report and the notices.
func shipThree(t *testing.T, address string, patience time.Duration) (notices string, err error) {
	var said strings.Builder
	e, err := Configure(address, &said)
	must(t, err)
	errs := e.CloseAll(map[string]*Shipper{"w": e.Follow(newSource(t, 2).path, 0)}, patience)
	return said.String(), append(errs, nil)[0]
}

// Each case shows why checkAcceptance or checkRedirect is needed. One that the bare
// client comes to notice can go.
func TestWhatOpenTelemetrysClientLosesInSilenceIsReported(t *testing.T) {
	redirects := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, in *http.Request) {
			if in.Method == http.MethodPost {
				http.Redirect(w, in, "/login?token=s3cret", code)
			}
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"a login page":         {answers(200, "Text/HTML; charset=utf-8", "<html>"), "not OTLP"},
		"an XHTML page":        {answers(200, "application/xhtml+xml", "<html/>"), "not OTLP"},
		"a page without type":  {answers(200, "", "<html>"), "not OTLP"},
		"plain words":          {answers(202, "text/plain", "please log in"), "not OTLP"},
		"an error in JSON":     {answers(200, jsonType, `{"error":"bad key"}`), "bad key"},
		"an error in protobuf": {answers(200, protobufType, "\x08\x10\x12\x02no"), "not OTLP"},
		"a 301":                {redirects(301), "HTTP 301"},
		"a 302":                {redirects(302), "/login"},
		"a 303":                {redirects(303), "HTTP 303"},
	} {
		t.Run(name, func(t *testing.T) {
			address := serve(t, c.handler)
			bare := otlptracehttp.NewClient(otlptracehttp.WithEndpointURL(address))
			if err := bare.UploadTraces(t.Context(), []*tracepb.ResourceSpans{{}}); err != nil {
				t.Errorf("the bare client notices this: %v", err)
			}
			_, err := shipThree(t, address, time.Minute)
			requireReport(t, err, "3 spans were not shipped", c.want)
			if strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%v gives away a secret", err)
			}
		})
	}
}

func TestFinalAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"nothing":             {answers(204, "", ""), ""},
		"empty JSON":          {answers(200, jsonType, "{}"), ""},
		"a warning":           {answers(200, jsonType, `{"partialSuccess":{"errorMessage":"(9 spans rejected)"},"new":1}`), ""},
		"a rejection in JSON": {answers(200, jsonType, `{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too\nold"}}`), "2 spans were not shipped"},
		"a refusal in JSON":   {answers(403, jsonType, `{"message":"no quota"}`), "no quota"},
		"a 408":               {answers(408, "", ""), "it rejected 3 (HTTP 408"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			_, err := shipThree(t, serve(t, func(w http.ResponseWriter, in *http.Request) {
				requests.Add(1)
				c.handler(w, in)
			}), time.Second)
			if c.want == "" {
				must(t, err)
			} else {
				requireReport(t, err, c.want)
			}
			if requests.Load() != 1 {
				t.Errorf("there were %d requests", requests.Load())
			}
		})
	}
}

func TestAWarningIsNoRejection(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.answer = func(context.Context, int) (*response, error) {
			return &response{PartialSuccess: &collectorpb.ExportTracePartialSuccess{ErrorMessage: "deprecated"}}, nil
		}
		r.start(t)
		must(t, r.endpoint(t).Follow(newSource(t, 5).path, 0).Close(time.Minute))
	})
}

func TestAskedWaitIsKeptBeyondPatienceAndShown(t *testing.T) {
	const wait = 3 * time.Second
	for _, form := range []string{"seconds", "date", "grpc"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			var earliest atomic.Int64
			isFirst := func() bool {
				if time.Now().Unix() < earliest.Load() {
					t.Error("tried again too early")
				}
				return earliest.CompareAndSwap(0, time.Now().Add(wait).Unix())
			}
			address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				if isFirst() {
					date := time.Unix(earliest.Load(), 0).UTC().Format(http.TimeFormat)
					w.Header().Set("Retry-After", map[string]string{"seconds": "3", "date": date}[form])
					w.WriteHeader(http.StatusTooManyRequests)
				}
			})
			if form == "grpc" {
				busy, err := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(wait)})
				must(t, err)
				r := &receiver{scheme: "grpc", address: "127.0.0.1:0", seen: map[int64]int{}}
				r.answer = func(context.Context, int) (*response, error) {
					if isFirst() {
						return nil, busy.Err()
					}
					return nil, nil
				}
				r.start(t)
				address = "grpc://" + r.address
			}
			said, err := shipThree(t, address, time.Second)
			must(t, err)
			if !strings.Contains(said, "MB sent; it asks for a wait of") || !strings.Contains(said, "Sent every span") {
				t.Errorf("it said %q", said)
			}
		})
	}
}

func TestAnHoursWaitIsNotSatOut(t *testing.T) {
	_, err := shipThree(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	}), time.Second)
	requireReport(t, err, "3 spans were not shipped", "a wait of 1h0m0s (HTTP 503")
}

func TestSlowAnswerGetsItsWholeTimeout(t *testing.T) {
	_, err := shipThree(t, serve(t, func(http.ResponseWriter, *http.Request) { time.Sleep(1500 * time.Millisecond) }), time.Second)
	must(t, err)
}
