package jaeger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/valyala/fastjson"
)

const (
	maxAnswer      = 512 << 20
	requestTimeout = 2 * time.Minute
	giveTheUI      = "give the address of Jaeger's UI, such as http://127.0.0.1:16686"
)

var (
	// uiPage is the end of an address that was copied from the browser.
	uiPage         = regexp.MustCompile(`(/search|/trace/[^/]*|/api(/v3)?(/traces|/services)?)?/*$`)
	limitComplaint = regexp.MustCompile(`(?i)depth|limit|max.traces`)

	errNotJaeger = errors.New("the answer is not from Jaeger's query API")
)

// client talks to /api/v3, on the port of Jaeger's UI.
type client struct {
	base   *url.URL
	http   *http.Client
	parser fastjson.Parser
}

// newClient's error never quotes the address, which may hold a password.
func newClient(address string) (*client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" {
		return nil, errors.New("--jaeger: not an http or https URL; " + giveTheUI)
	}
	base = &url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host, Path: uiPage.ReplaceAllString(base.Path, "")}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	return &client{base: base, http: &http.Client{Transport: transport, Timeout: requestTimeout}}, nil
}

// String returns the address without user and password.
func (c *client) String() string {
	return (&url.URL{Scheme: c.base.Scheme, Host: c.base.Host, Path: c.base.Path}).String()
}

// statusError is an answer that holds a complaint.
type statusError struct {
	code    int
	message string
}

func (e statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.code, http.StatusText(e.code))
	if e.message != "" {
		text += fmt.Sprintf(": %.200q", e.message)
	}
	return text
}

// services is the first request, so its error says what may be wrong with the address.
func (c *client) services(ctx context.Context) (names []string, err error) {
	data, err := c.get(ctx, "/api/v3/services", nil, "services")
	answer, answered := errors.AsType[statusError](err)
	switch {
	case err == nil:
	case answer.code == http.StatusNotFound && c.receivesOTLP(ctx):
		return nil, fmt.Errorf("%s is an OTLP port, which only takes spans in; %s", c, giveTheUI)
	case answered && answer.code != http.StatusNotFound, ctx.Err() != nil:
		return nil, err
	default:
		return nil, fmt.Errorf("%w; %s", err, giveTheUI)
	}
	for _, name := range data.GetArray("services") {
		names = append(names, string(name.GetStringBytes()))
	}
	return names, nil
}

func (c *client) receivesOTLP(ctx context.Context) bool {
	path := "/v1/traces"
	if strings.HasSuffix(c.base.Path, path) {
		path = ""
	}
	_, err := c.get(ctx, path, nil, "")
	answer, _ := errors.AsType[statusError](err)
	return answer.code == http.StatusMethodNotAllowed
}

// get returns an answer that is empty or has the key. It stays valid until the next request.
func (c *client) get(ctx context.Context, path string, parameters url.Values, key string) (*fastjson.Value, error) {
	address := *c.base
	address.Path, address.RawQuery = address.Path+path, parameters.Encode()
	code, body, err := c.download(ctx, address.String())
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	answer, _ := c.parser.ParseBytes(body) // nil unless it is JSON
	if complaint := answer.GetStringBytes("error", "message"); code != http.StatusOK || complaint != nil {
		return nil, fmt.Errorf("%s: %w", c, statusError{code, string(complaint)})
	}
	if object := answer.GetObject(); object == nil || object.Len() > 0 && !answer.Exists(key) {
		return nil, fmt.Errorf("%s: %w", c, errNotJaeger)
	}
	return answer, nil
}

func (c *client) download(ctx context.Context, address string) (code int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if len(body) == maxAnswer {
		err = fmt.Errorf("an answer is over the limit of %d MiB", maxAnswer>>20)
	}
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}
