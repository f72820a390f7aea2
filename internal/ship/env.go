package ship

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const prefix = "OTEL_EXPORTER_OTLP_"

// setting is a value, and the name under which the user gave it.
type setting struct{ name, value string }

func variable(name string) setting { return setting{name, strings.TrimSpace(os.Getenv(name))} }

// lookUp prefers the variable for traces to the one for all signals.
func lookUp(suffix string) setting {
	if traces := variable(prefix + "TRACES_" + suffix); traces.value != "" {
		return traces
	}
	return variable(prefix + suffix)
}

// offSwitch returns the setting that forbids sending to address, if there is one.
func offSwitch(address setting) (_ setting, off bool) {
	if disabled := variable("OTEL_SDK_DISABLED"); strings.EqualFold(disabled.value, "true") {
		return disabled, true
	}
	exporter := variable("OTEL_TRACES_EXPORTER")
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(exporter.value, ",", " ")))
	others := len(names) > 0 && !slices.Contains(names, "otlp")
	return exporter, others && (address.name != flagName || slices.Contains(names, "none"))
}

// spellOutEndpoints gives a variable's bare 127.0.0.1:4317 the scheme that it implies.
// OpenTelemetry's clients read it even when told the address, and each would log an error.
func spellOutEndpoints() error {
	for _, address := range []setting{variable(prefix + "ENDPOINT"), variable(prefix + "TRACES_ENDPOINT")} {
		if _, err := url.Parse(address.value); err != nil {
			if err := os.Setenv(address.name, withScheme(address.value)); err != nil {
				return err
			}
		}
	}
	return nil
}

// ownHeaders passes over headers that the environment pairs with another server.
func (e *Endpoint) ownHeaders() setting {
	isOurs := func(address setting) bool {
		u, err := parseURL(withScheme(address.value))
		return err == nil && sameServer(u, e.url)
	}
	headers, paired := lookUp("HEADERS"), lookUp("ENDPOINT")
	if headers.value == "" || paired.value == "" || isOurs(paired) {
		return headers
	}
	if shared := variable(prefix + "HEADERS"); shared.value != "" && isOurs(variable(prefix+"ENDPOINT")) {
		return shared
	}
	e.withheld = headers.name
	return setting{}
}

func (s setting) wrong(want string) error {
	return fmt.Errorf("%s is %q; want %s", s.name, s.value, want)
}

func (e *Endpoint) readHeaders() error {
	headers := e.ownHeaders()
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
		if e.headers[name] == "" || name != "authorization" { // the URL's password wins
			e.headers[name] = value
		}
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
