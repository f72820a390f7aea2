package ship

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func setVariables(t *testing.T, variables string) {
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(prefix+name, value)
	}
}

func TestConfigureChoosesProtocolAndPath(t *testing.T) {
	for _, c := range []struct{ flag, variables, want string }{
		{"", "PROTOCOL=nonsense", "none"},
		{"http://localhost:4318", "ENDPOINT=http://other", "HTTP http://localhost:4318/v1/traces"},
		{"https://localhost/", "", "HTTP+TLS https://localhost/v1/traces"},
		{"http://me:s3cret@localhost/in?token=s3cret", "", "HTTP http://localhost/in"},
		{"http://localhost:4317", "", "gRPC localhost:4317"},
		{"http://localhost:4317", "PROTOCOL=http/protobuf", "HTTP http://localhost:4317/v1/traces"},
		{"https://localhost", "PROTOCOL=http/protobuf TRACES_PROTOCOL=grpc", "gRPC+TLS localhost:443"},
		{"grpc://[::1]", "PROTOCOL=http/protobuf", "gRPC [::1]:4317"},
		{"http://localhost:9", "PROTOCOL=GRPC", "gRPC localhost:9"},
		{"grpcs://localhost:9", "", "gRPC+TLS localhost:9"},
		{"", "ENDPOINT=http://localhost/otlp/", "HTTP http://localhost/otlp/v1/traces"},
		{"", "ENDPOINT=http://other TRACES_ENDPOINT=http://localhost/otlp", "HTTP http://localhost/otlp"},
		{"", "ENDPOINT=localhost:4317 INSECURE=true", "gRPC localhost:4317"},
		{"", "ENDPOINT=localhost:9 PROTOCOL=grpc", "gRPC+TLS localhost:9"},
	} {
		t.Run(c.want, func(t *testing.T) {
			setVariables(t, c.variables)
			e, err := Configure(c.flag, io.Discard)
			must(t, err)
			if got := describe(e); got != c.want {
				t.Errorf("%q with %q gives %s", c.flag, c.variables, got)
			}
		})
	}
}

func describe(e *Endpoint) string {
	if e == nil {
		return "none"
	}
	protocol, where := "HTTP", e.String()
	if e.grpc {
		protocol, where = "gRPC", hostPort(e.url)
	}
	if e.tls != nil {
		protocol += "+TLS"
	}
	return protocol + " " + where
}

func TestWrongSettingsAreNamedWithoutSecrets(t *testing.T) {
	for _, c := range []struct{ flag, variables, want string }{
		{"localhost:4318", "", "--otlp: the scheme is missing"},
		{"ftp://me:s3cret@localhost", "", "--otlp: the scheme is not"},
		{"http://me:s3cret@local host", "", "--otlp: the URL is malformed"},
		{"http://:4318", "", "the host is missing"},
		{"", "ENDPOINT=http://localhost:99999", "OTLP_ENDPOINT: the port"},
		{"http://localhost", "PROTOCOL=udp", `PROTOCOL is "udp"`},
		{"http://localhost", "TRACES_HEADERS=a=b,s3cret", "TRACES_HEADERS: entry 2"},
		{"http://localhost", "HEADERS=a=s3cret%0a", "HEADERS: entry 1"},
		{"http://localhost", "TIMEOUT=10s", "milliseconds"},
		{"https://localhost", "CERTIFICATE=absent.pem", "absent.pem"},
		{"https://localhost", "CERTIFICATE=endpoint_test.go", "PEM"},
		{"https://localhost", "CLIENT_KEY=key.pem", "set together"},
	} {
		t.Run(c.want, func(t *testing.T) {
			setVariables(t, c.variables)
			_, err := Configure(c.flag, io.Discard)
			requireReport(t, err, c.want)
			if strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%v gives away a secret", err)
			}
		})
	}
}

func TestMutualTLSHeadersAndCompression(t *testing.T) {
	file, config := selfSigned(t)
	for _, name := range []string{"CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"} {
		t.Setenv(prefix+name, file)
	}
	setVariables(t, "COMPRESSION=GZIP HEADERS=Authorization=Bearer%20a+b=")
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.tls = config
		r.start(t)
		s := newSource(t, 10)
		requireAllShipped(t, r.endpoint(t).Follow(s.path, 0), s, r)
		if r.authorization != "Bearer a+b=" {
			t.Errorf("the header arrived as %q", r.authorization)
		}
	})
}

func TestPasswordInTheURLIsBasicAuthentication(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		e, err := Configure(fmt.Sprintf("%s://me:pw@%s", r.scheme, r.address), io.Discard)
		must(t, err)
		s := newSource(t, 1)
		requireAllShipped(t, e.Follow(s.path, 0), s, r)
		if r.authorization != "Basic bWU6cHc=" {
			t.Errorf("the header arrived as %q", r.authorization)
		}
	})
}

// selfSigned returns a PEM file with a certificate and its key, and the
// configuration of a server that shows that certificate and asks for it too.
func selfSigned(t *testing.T) (file string, config *tls.Config) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file = filepath.Join(t.TempDir(), "both.pem")
	must(t, os.WriteFile(file, both, 0o600))
	pair, err := tls.X509KeyPair(both, both)
	must(t, err)
	config = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AddCert(pair.Leaf)
	return file, config
}
