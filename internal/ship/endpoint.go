// Package ship sends a journal to an OTLP endpoint. The file is the queue, so an
// endpoint that is down or slow neither stalls the run nor loses a span.
package ship

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Endpoint is where and how to send spans. It holds no connection.
type Endpoint struct {
	url     *url.URL // without user and password
	grpc    bool
	tls     *tls.Config // nil for plain text
	headers map[string]string
	timeout time.Duration // of one request; 0 is none

	origin    string // the name of the setting that gave the URL
	withheld  string // the name of a variable whose headers are not sent
	password  string
	hasSecret bool // the URL had more than String shows

	notices io.Writer
	saying  sync.Mutex
	said    sync.Map // of *sync.Once, by line
	overdue atomic.Bool

	life    context.Context // of its shippers
	abandon context.CancelFunc
}

const (
	tracesPath = "/v1/traces"
	grpcPort   = "4317"
	flagName   = "--otlp"
)

// Configure returns the endpoint that flagURL names, or else the one that the
// OTEL_EXPORTER_OTLP_* variables do. It returns nil if there is neither, or if
// OpenTelemetry is switched off. Lines for the user are written to notices.
func Configure(flagURL string, notices io.Writer) (*Endpoint, error) {
	address := setting{name: flagName, value: flagURL}
	if flagURL == "" {
		address = lookUp("ENDPOINT")
	}
	if address.value == "" {
		return nil, nil
	}
	e := &Endpoint{origin: address.name, notices: notices, headers: map[string]string{}}
	if reason, off := offSwitch(address); off {
		e.say(fmt.Sprintf("Sending no spans, in spite of %s: %s is %q", address.name, reason.name, reason.value))
		return nil, nil
	}
	for _, step := range []func() error{
		func() error { return e.setAddress(address) },
		e.readHeaders, e.readTimeout, e.readCertificates, spellOutEndpoints,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	e.life, e.abandon = context.WithCancel(context.Background())
	return e, nil
}

// String returns the URL without anything that may be secret.
func (e *Endpoint) String() string { return public(e.url) }

func (e *Endpoint) setAddress(address setting) error {
	protocol := lookUp("PROTOCOL")
	protocol.value = strings.ToLower(protocol.value)
	switch protocol.value {
	case "", "grpc", "http/protobuf", "http/json": // a receiver of JSON takes protobuf too
	default:
		return protocol.wrong("grpc or http/protobuf")
	}
	u, err := parseURL(withScheme(address.value))
	if err != nil {
		return fmt.Errorf("%s: %w; want a URL such as http://127.0.0.1:4318 or grpc://127.0.0.1:4317", address.name, err)
	}
	e.url = u
	e.grpc = strings.HasPrefix(u.Scheme, "grpc") || protocol.value == "grpc" || protocol.value == "" && u.Port() == grpcPort
	if isSecure(u) {
		e.tls = &tls.Config{}
	}
	if !e.grpc {
		completePath(u, address.name)
	}
	e.hasSecret = u.User != nil || u.RawQuery != ""
	if u.User != nil {
		e.password, _ = u.User.Password()
		e.headers["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+e.password))
		u.User = nil
	}
	return nil
}

// completePath takes the variable for traces as it is, and the one for all signals as a base.
func completePath(u *url.URL, origin string) {
	isRoot := u.Path == "" || u.Path == "/"
	if origin == flagName && isRoot || origin == prefix+"ENDPOINT" && !strings.HasSuffix(u.Path, tracesPath) {
		u.RawPath = strings.TrimSuffix(u.EscapedPath(), "/") + tracesPath
		u.Path = strings.TrimSuffix(u.Path, "/") + tracesPath
	} else if isRoot {
		u.Path = "/"
	}
}

// withScheme completes a bare host and port, if the variables say how.
func withScheme(address string) string {
	insecure := lookUp("INSECURE").value
	switch {
	case strings.Contains(address, "://") || !strings.EqualFold(lookUp("PROTOCOL").value, "grpc") && insecure == "":
		return address
	case strings.EqualFold(insecure, "true"):
		return "http://" + address
	default:
		return "https://" + address
	}
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "grpc": grpcPort, "grpcs": grpcPort}

// parseURL's errors never quote the address, which may hold a password.
func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case !strings.Contains(address, "://"):
		return nil, errors.New("the scheme is missing")
	case err != nil:
		return nil, errors.New("the URL is malformed")
	case defaultPorts[u.Scheme] == "":
		return nil, errors.New("the scheme is not http, https, grpc or grpcs")
	case u.Hostname() == "":
		return nil, errors.New("the host is missing")
	}
	if port, err := strconv.ParseUint(portOf(u), 10, 16); err != nil || port == 0 {
		return nil, errors.New("the port is out of range")
	}
	return u, nil
}

func portOf(u *url.URL) string {
	if port := u.Port(); port != "" {
		return port
	}
	return defaultPorts[u.Scheme]
}

func hostOf(u *url.URL) string { return strings.ToLower(u.Hostname()) }

func hostPort(u *url.URL) string { return net.JoinHostPort(hostOf(u), portOf(u)) }

func isSecure(u *url.URL) bool { return strings.HasSuffix(u.Scheme, "s") }
