package ship

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
)

const (
	maxAnswer    = 1 << 20
	maxRedirects = 10
)

// httpClient is OpenTelemetry's client, and the transport that guards it.
type httpClient struct {
	otlptrace.Client
	sender    *sender
	transport *http.Transport
}

// newHTTPClient overrides what the client would take from the environment's endpoint.
func (s *sender) newHTTPClient() otlptrace.Client {
	c := &httpClient{sender: s, transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: s.endpoint.tls.Clone()}}
	c.Client = otlptracehttp.NewClient(
		otlptracehttp.WithEndpointURL(s.endpoint.String()),
		otlptracehttp.WithHeaders(nil), // it would pass them on after a redirect
		otlptracehttp.WithTLSClientConfig(nil),
		otlptracehttp.WithEncoding(otlptracehttp.EncodingProtobuf), // JSON has no unknown fields
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: true, InitialInterval: firstBackoff, MaxInterval: maxBackoff}),
		otlptracehttp.WithHTTPClient(&http.Client{Transport: c, CheckRedirect: c.checkRedirect}))
	return c
}

func (c *httpClient) Stop(ctx context.Context) error {
	c.transport.CloseIdleConnections()
	return c.Client.Stop(ctx)
}

// checkRedirect follows 307 and 308. The others turn a POST into a GET without the
// spans, whose 200 would pass for delivery.
func (c *httpClient) checkRedirect(next *http.Request, before []*http.Request) error {
	if next.Method != http.MethodPost || len(before) > maxRedirects || before[len(before)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer")
	if e := c.sender.endpoint; !sameServer(e.url, next.URL) {
		e.sayOnce("Sending spans on to " + public(next.URL) + ", where " + e.String() + " redirects them, without its headers")
	}
	return nil
}

// unanswered has the client try again. By itself it gives a request up when a name
// does not resolve, or a server closes an idle connection at the wrong moment.
type unanswered struct{ error }

func (unanswered) Timeout() bool { return true }

func (c *httpClient) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if request.Response != nil {
		c.sender.forget() // a redirect that is followed is no obstacle
	}
	c.sender.attempt(request.Context(), func(ctx context.Context) (time.Duration, error) {
		var body []byte
		if response, body, err = c.exchange(request.Clone(ctx)); err != nil {
			response, err = nil, unanswered{err}
			return 0, err
		}
		if response.StatusCode/100 != 2 {
			return retryAfter(response), complaint(response, body)
		}
		if err = checkAcceptance(response, body); err != nil {
			response = nil
		}
		return 0, err
	})
	return response, err
}

// exchange adds what only the endpoint itself may see.
func (c *httpClient) exchange(request *http.Request) (*http.Response, []byte, error) {
	e := c.sender.endpoint
	if request.Response == nil {
		request.URL.RawQuery = e.url.RawQuery // the client drops it
	}
	for name, value := range e.headers {
		if sameServer(e.url, request.URL) && name != "content-type" && name != "content-encoding" {
			request.Header.Set(name, value)
		}
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, err
}

// sameServer reports whether what is meant for one URL may go to the other.
func sameServer(meant, other *url.URL) bool {
	if !isSecure(meant) && isSecure(other) && portOf(meant) == "80" && portOf(other) == "443" {
		return hostOf(meant) == hostOf(other)
	}
	return hostPort(meant) == hostPort(other) && (isSecure(other) || !isSecure(meant))
}
