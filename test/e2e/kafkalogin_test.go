package e2e

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/stormproof/stormproof/internal/kafkatest"
)

const brokerPassword = "correct-horse-battery"

// guardedTopics are on a broker that wants a client's certificate and a password. One
// certificate, in cert.pem and key.pem, serves as the authority and for both sides.
func (s *sandbox) guardedTopics() topics {
	public, private, err := ed25519.GenerateKey(nil)
	s.must(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	s.must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	s.must(err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	s.write("cert.pem", string(certPEM))
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certPEM)
	config := &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}},
		RootCAs:      trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}
	options := []kfake.Opt{kfake.TLS(config), kfake.EnableSASL()}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		options = append(options, kfake.Superuser(mechanism, "billing", brokerPassword))
	}
	broker := kafkatest.Fake(s.T, options...)
	broker.Access = []kgo.Opt{kgo.DialTLSConfig(config), kgo.SASL(plain.Auth{User: "billing", Pass: brokerPassword}.AsMechanism())}
	topics := newTopics(broker, "guarded", 2)
	topics.Produce(topics.orders(0, 20)...)
	s.write("password", brokerPassword+"\n")
	s.write("wrong", brokerPassword+"-staple")
	s.env = append(s.env, "BROKER_PASSWORD="+brokerPassword)
	return topics
}

// anyFileHolds looks through all that the run has written.
func (s *sandbox) anyFileHolds(text string) (found bool) {
	_ = filepath.WalkDir(s.path(out), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // it may be a folder, or gone
		found = found || bytes.Contains(content, []byte(text))
		return nil
	})
	return found
}

func TestKafkaLogins(t *testing.T) {
	t.Parallel()
	const mutual = "tls: {ca: cert.pem, cert: cert.pem, key: key.pem}, "
	for name, c := range map[string]struct {
		access, says string
		status       int
	}{
		"plain":            {mutual + "sasl: {mechanism: plain, user: billing, password_env: BROKER_PASSWORD}", "20 messages done", 0},
		"scram-sha-256":    {mutual + "sasl: {mechanism: scram-sha-256, user: billing, password_file: password}", "20 messages done", 0},
		"scram-sha-512":    {mutual + "sasl: {mechanism: SCRAM-SHA-512, user: billing, password_file: password}", "20 messages done", 0},
		"a wrong password": {mutual + "sasl: {mechanism: plain, user: billing, password_file: wrong}", "the broker at 127.0.0.1", -1},
		"an unknown CA":    {"tls: true", "certificate signed by unknown authority", 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			file := s.write("t.yaml", "record_values: true\n"+s.guardedTopics().copying("until: end,", c.access))
			run := s.worker("up", file, "--out", out).says(c.says)
			if c.status < 0 { // kfake hangs up where Kafka would say why, so the run stalls
				run.drain(3)
			} else {
				run.exits(c.status)
			}
			if s.anyFileHolds(brokerPassword) || strings.Contains(run.stdout.String()+run.stderr.String(), brokerPassword) {
				t.Error("the password was written down")
			}
		})
	}
}
