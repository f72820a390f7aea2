package components

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
)

// No message here quotes a path or a variable's name, since the secret itself may have been typed there.

func readTLS(at setting.Value, folder string) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if !at.IsMap() {
		if at.Bool(false) {
			return config
		}
		return nil
	}
	at.AllowOnly("option", "ca", "cert", "key")
	if ca := at.At("ca"); ca.Given() {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(readSecretFile(ca, folder)) {
			ca.Refuse("the file holds no certificate in PEM")
		}
	}
	if cert, key := at.At("cert"), at.At("key"); cert.Given() != key.Given() {
		at.Refuse(`a client's certificate needs both "cert" and "key"`)
	} else if cert.Given() {
		pair, err := tls.X509KeyPair(readSecretFile(cert, folder), readSecretFile(key, folder))
		if config.Certificates = []tls.Certificate{pair}; err != nil {
			cert.Refuse("cannot use the certificate and its key: %v", err)
		}
	}
	return config
}

func readSASL(at setting.Value, folder string) sasl.Mechanism {
	if !at.Given() {
		return nil
	}
	if !at.IsMap() || at.Has("password") {
		at.Refuse(`expected "mechanism", "user", and "password_file" or "password_env"; a password does not belong in this file`)
	}
	at.AllowOnly("option", "mechanism", "user", "password_file", "password_env")
	mechanism, user, password := need(at, "mechanism"), need(at, "user"), readPassword(at, folder)
	switch strings.ToLower(mechanism) {
	case "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	case "scram-sha-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case "scram-sha-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	at.At("mechanism").Refuse("%s", suggest.Unknown("mechanism", mechanism, []string{"plain", "scram-sha-256", "scram-sha-512"}))
	return nil
}

func readPassword(at setting.Value, folder string) (password string) {
	switch file, variable := at.At("password_file"), at.At("password_env"); {
	case file.Given() == variable.Given():
		at.Refuse(`give one of "password_file" and "password_env"`)
	case file.Given():
		if password = strings.TrimRight(string(readSecretFile(file, folder)), "\r\n"); password == "" {
			file.Refuse("the file is empty")
		}
	default:
		if password = os.Getenv(variable.Text("")); password == "" {
			variable.Refuse("the environment has no such variable, or it is empty")
		}
	}
	return password
}

func readSecretFile(option setting.Value, folder string) []byte {
	path := option.Text("")
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	text, err := readSmallFile(path)
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		option.Refuse("cannot read the file: %v", err)
	}
	return text
}

// readSmallFile refuses a pipe, which only the first of a run's processes could read.
func readSmallFile(path string) ([]byte, error) {
	const largest = 4 << 20
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > largest {
		return nil, errors.New("it is not a regular file of at most 4 MiB")
	}
	return os.ReadFile(path)
}
