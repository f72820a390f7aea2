package ship

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	protobufType = "application/x-protobuf"
	maxAnswer    = 1 << 20
)

// httpClient follows no redirects: most turn a POST into a GET, whose 200 would
// pass for delivery.
type httpClient struct {
	*Endpoint
	transport *http.Transport
}

func newHTTPClient(e *Endpoint) httpClient {
	return httpClient{e, &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: e.tls.Clone()}}
}

func (c httpClient) close() { c.transport.CloseIdleConnections() }

func (c httpClient) export(ctx context.Context, data []byte) (*collectorpb.ExportTraceServiceResponse, error) {
	request, err := c.newRequest(ctx, data)
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	return interpret(response, body)
}

func (c httpClient) newRequest(ctx context.Context, data []byte) (*http.Request, error) {
	if c.gzip {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
		if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
			return nil, errors.New("cannot compress the request")
		}
		data = packed.Bytes()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", protobufType)
	if c.gzip {
		request.Header.Set("Content-Encoding", "gzip")
	}
	return request, nil
}

func interpret(response *http.Response, body []byte) (*collectorpb.ExportTraceServiceResponse, error) {
	contentType := response.Header.Get("Content-Type")
	if !strings.HasPrefix(contentType, protobufType) {
		body = nil
	}
	if response.StatusCode/100 == 2 {
		answer := &collectorpb.ExportTraceServiceResponse{}
		// Jaeger's UI, for one, answers any request with its page.
		if strings.HasPrefix(contentType, "text/html") || proto.Unmarshal(body, answer) != nil {
			return nil, refusal{errors.New("the answer is not OTLP; is this the right port?")}
		}
		return answer, nil
	}
	err := fmt.Errorf("HTTP %s", response.Status)
	var status statuspb.Status
	if proto.Unmarshal(body, &status) == nil && status.GetMessage() != "" {
		err = fmt.Errorf("%w: %s", err, status.GetMessage())
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // else our own backoff applies
		return nil, throttled{err, time.Duration(seconds) * time.Second}
	}
	return nil, refusal{err}
}
