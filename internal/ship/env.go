package ship

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const prefix = "OTEL_EXPORTER_OTLP_"

// setting is a value, and the name under which the user gave it.
type setting struct{ name, value string }

// lookUp prefers the variable for traces to the one for all signals.
func lookUp(suffix string) setting {
	for _, name := range []string{prefix + "TRACES_" + suffix, prefix + suffix} {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return setting{name, value}
		}
	}
	return setting{name: prefix + suffix}
}

func (s setting) wrong(want string) error {
	return fmt.Errorf("%s is %q; want %s", s.name, s.value, want)
}

func (e *Endpoint) readHeaders() error {
	headers := lookUp("HEADERS")
	e.headers = map[string]string{}
	for i, pair := range strings.Split(headers.value, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, escaped, found := strings.Cut(pair, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !found || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("%s: entry %d is not a header's name=value", headers.name, i+1)
		}
		e.headers[name] = value
	}
	return nil
}

func (e *Endpoint) readTimeout() error {
	e.timeout = 10 * time.Second
	if timeout := lookUp("TIMEOUT"); timeout.value != "" {
		ms, err := strconv.ParseUint(timeout.value, 10, 32)
		if err != nil {
			return timeout.wrong("a number of milliseconds")
		}
		e.timeout = time.Duration(ms) * time.Millisecond
	}
	return nil
}

func (e *Endpoint) readCompression() error {
	compression := lookUp("COMPRESSION")
	e.gzip = compression.value == "gzip"
	if !e.gzip && compression.value != "" && compression.value != "none" {
		return compression.wrong("gzip or none")
	}
	return nil
}

func (e *Endpoint) readCertificates() error {
	if e.tls == nil {
		return nil
	}
	if authority := lookUp("CERTIFICATE"); authority.value != "" {
		pem, err := os.ReadFile(authority.value)
		if err != nil {
			return fmt.Errorf("%s: %w", authority.name, err)
		}
		e.tls.RootCAs = x509.NewCertPool()
		if !e.tls.RootCAs.AppendCertsFromPEM(pem) {
			return authority.wrong("a file of PEM certificates")
		}
	}
	if cert, key := lookUp("CLIENT_CERTIFICATE"), lookUp("CLIENT_KEY"); cert.value != "" || key.value != "" {
		if cert.value == "" || key.value == "" {
			return fmt.Errorf("%s and %s must be set together", cert.name, key.name)
		}
		pair, err := tls.LoadX509KeyPair(cert.value, key.value)
		if err != nil {
			return fmt.Errorf("%s and %s: %w", cert.name, key.name, err)
		}
		e.tls.Certificates = []tls.Certificate{pair}
	}
	return nil
}
