// Package ship sends a journal to an OTLP endpoint. The file is the queue, so an
// endpoint that is down or slow neither stalls the run nor loses a span.
package ship

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Endpoint is where and how to send spans. It holds no connection.
type Endpoint struct {
	url     *url.URL // without user and password
	grpc    bool
	tls     *tls.Config // nil for plain text
	headers map[string]string
	timeout time.Duration // of one request; 0 is none
	gzip    bool
}

const (
	tracesPath = "/v1/traces"
	grpcPort   = "4317"
)

// Configure returns the endpoint that flagURL names, or else the one that the
// OTEL_EXPORTER_OTLP_* variables do. It returns nil if there is neither.
func Configure(flagURL string) (*Endpoint, error) {
	address := setting{name: "--otlp", value: flagURL}
	if flagURL == "" {
		address = lookUp("ENDPOINT")
	}
	if address.value == "" {
		return nil, nil
	}
	e := &Endpoint{}
	for _, step := range []func() error{
		e.readHeaders, e.readTimeout, e.readCompression,
		func() error { return e.setAddress(address) },
		e.readCertificates,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// String returns the URL without anything that may be secret.
func (e *Endpoint) String() string {
	return (&url.URL{Scheme: e.url.Scheme, Host: e.url.Host, Path: e.url.Path}).String()
}

func (e *Endpoint) setAddress(address setting) error {
	protocol := lookUp("PROTOCOL")
	switch protocol.value {
	case "", "grpc", "http/protobuf", "http/json": // a receiver of JSON takes protobuf too
	default:
		return protocol.wrong("grpc or http/protobuf")
	}
	u, err := parseURL(withScheme(address.value, protocol.value))
	if err != nil {
		return fmt.Errorf("%s: %w; want a URL such as http://127.0.0.1:4318 or grpc://127.0.0.1:4317", address.name, err)
	}
	e.url = u
	e.grpc = strings.HasPrefix(u.Scheme, "grpc") || protocol.value == "grpc" || protocol.value == "" && u.Port() == grpcPort
	if strings.HasSuffix(u.Scheme, "s") {
		e.tls = &tls.Config{}
	}
	// The variable that all signals share names a base, not the place for traces.
	isBase := address.name == prefix+"ENDPOINT" && !strings.HasSuffix(u.Path, tracesPath)
	if !e.grpc && (isBase || u.Path == "" || u.Path == "/") {
		u.Path = strings.TrimSuffix(u.Path, "/") + tracesPath
	}
	if u.User != nil {
		password, _ := u.User.Password()
		e.headers["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
		u.User = nil
	}
	return nil
}

// withScheme completes a bare host and port, if the variables say how.
func withScheme(address, protocol string) string {
	insecure := lookUp("INSECURE").value
	switch {
	case strings.Contains(address, "://") || protocol != "grpc" && insecure == "":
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

func (e *Endpoint) hostPort() string { return net.JoinHostPort(e.url.Hostname(), portOf(e.url)) }
