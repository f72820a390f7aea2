package secret

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
	"net"
)

// TLS secures links. Every holder of the key derives the same Ed25519 key pair
// from it, and each end of a link proves in TLS 1.3 that it has the private half.
type TLS struct{ config *tls.Config }

// TLS returns what secures links with this key.
func (k Key) TLS() (*TLS, error) {
	private := ed25519.NewKeyFromSeed(k.derive("links"))
	public := private.Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	return &TLS{&tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		// There is no name or authority to check. VerifyConnection pins the key instead.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !public.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the peer has another key")
			}
			return nil
		},
	}}, nil
}

// Wrap returns conn under TLS, whose handshake comes with the first read or write.
func (t *TLS) Wrap(conn net.Conn, dialed bool) net.Conn {
	if dialed {
		return abrupt{tls.Client(conn, t.config)}
	}
	return abrupt{tls.Server(conn, t.config)}
}

// abrupt closes without TLS's goodbye, which could wait on a peer that is paused.
// CloseWrite still says it.
type abrupt struct{ *tls.Conn }

func (c abrupt) Close() error { return c.NetConn().Close() }
