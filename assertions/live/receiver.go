package live

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/setting"
)

const (
	// largestRequest is what the OTLP specification recommends. It holds after decompression too.
	largestRequest = 64 << 20
	// mostRequests are read or held at once.
	mostRequests = 8
	// longestWait is how long a request waits for its turn before it is pushed back.
	longestWait   = time.Second
	shortestToken = 16
)

// Access names the files that secure a [Receiver]. Beyond loopback it needs all three.
type Access struct {
	TokenFile, CertFile, KeyFile string

	_ struct{}
}

// Receiver takes OTLP by gRPC and HTTP on one port.
type Receiver struct {
	address  address
	listener net.Listener
	http     *http.Server
	grpc     *grpc.Server
	overTLS  bool
	// token is the hash of the bearer token, or nil.
	token []byte

	add func(record []byte) (latest int64, err error)
	// A request holds one of slots from before its body is read, and turn while it is added.
	slots, turn chan struct{}
	// refused has the first refusal of each kind, on its way to the user.
	refused chan string
	heard   sync.Map
}

// Listen takes the port, on loopback if the address has no host. Requests wait for [Receiver.Judge].
func Listen(hostPort string, access Access) (r *Receiver, err error) {
	r = &Receiver{slots: make(chan struct{}, mostRequests), turn: make(chan struct{}, 1), refused: make(chan string, 16)}
	if r.address, err = resolve("--listen", hostPort); err != nil {
		return nil, err
	}
	if !r.address.IP.IsLoopback() && (access.TokenFile == "" || access.CertFile == "" || access.KeyFile == "") {
		return nil, fmt.Errorf("anyone who can reach %s could forge the verdict; give --token-file, --tls-cert and --tls-key, or listen on loopback", hostPort)
	}
	r.http, r.grpc = newHTTPServer(http.HandlerFunc(r.serve)), r.newGRPCServer()
	r.http.Protocols = new(http.Protocols)
	r.http.Protocols.SetHTTP1(true)
	r.http.Protocols.SetHTTP2(true)
	r.http.Protocols.SetUnencryptedHTTP2(true)
	if err := r.secure(access); err != nil {
		return nil, err
	}
	if r.listener, err = r.address.listen("--listen"); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Receiver) secure(access Access) error {
	if (access.CertFile == "") != (access.KeyFile == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	if access.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(access.CertFile, access.KeyFile)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		r.http.TLSConfig, r.overTLS = &tls.Config{Certificates: []tls.Certificate{pair}}, true
	}
	if access.TokenFile == "" {
		return nil
	}
	text, err := setting.ReadUpTo(access.TokenFile, "token file", 4096)
	if err == nil {
		text, err = setting.AsUTF8(access.TokenFile, text)
	}
	if err != nil {
		return err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	if len(token) < shortestToken || strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return fmt.Errorf("%s: a token is one word of at least %d ASCII characters; make one with: openssl rand -hex 32", access.TokenFile, shortestToken)
	}
	r.token = hash(token)
	return nil
}

// hash gives tokens one length, so that comparing them takes one time.
func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// URL is where senders reach the Receiver.
func (r *Receiver) URL() string {
	if r.overTLS {
		return "https://" + r.listener.Addr().String()
	}
	return "http://" + r.listener.Addr().String()
}

// Judge judges what comes until ctx is cancelled, closes the Receiver, and returns the verdict.
func (r *Receiver) Judge(ctx context.Context, c Config) (*assertions.Result, error) {
	s, err := newSession(c)
	if err != nil {
		return nil, errors.Join(err, r.listener.Close())
	}
	r.add = s.watch.Add
	broke := r.start()
	for going := true; going; {
		select {
		case <-time.After(time.Until(s.due)):
			going = !s.judge(func(*assertions.Result) {})
		case line := <-r.refused:
			s.tell("%s", line)
		case err := <-broke:
			s.tell("cannot listen any longer: %v", err)
			going = false
		case <-ctx.Done():
			going = false
		}
	}
	r.stop()
	return s.conclude(s.watch.Finish())
}

func (r *Receiver) start() <-chan error {
	broke := make(chan error, 1)
	go func() {
		if r.overTLS {
			broke <- r.http.ServeTLS(r.listener, "", "")
		} else {
			broke <- r.http.Serve(r.listener)
		}
	}()
	return broke
}

// stop keeps the turn, so that nothing is acknowledged that the verdict lacks.
func (r *Receiver) stop() {
	r.turn <- struct{}{}
	shutDown(r.http)
	r.grpc.Stop()
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	refused := r.admit(request)
	if refused == nil {
		defer func() { <-r.slots }()
	}
	if request.ProtoMajor == 2 && strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc") {
		r.serveGRPC(w, request, refused)
	} else {
		r.serveHTTP(w, request, refused)
	}
}

// admit takes a slot, unless it refuses.
func (r *Receiver) admit(request *http.Request) *refusal {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	switch {
	case request.Header["Origin"] != nil:
		return refuse(http.StatusForbidden, "a web page may not send spans here")
	case r.token == nil && !r.address.isOwn(request.Host):
		return refuse(http.StatusForbidden, "without a token this receiver goes only by localhost or a loopback address")
	case r.token != nil && (subtle.ConstantTimeCompare(hash(strings.TrimSpace(token)), r.token) != 1 || !strings.EqualFold(scheme, "Bearer")):
		return refuse(http.StatusUnauthorized, "the bearer token is missing or wrong")
	}
	return enter(request.Context(), r.slots)
}

func enter(ctx context.Context, room chan<- struct{}) *refusal {
	select {
	case room <- struct{}{}:
		return nil
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	return refuse(http.StatusServiceUnavailable, "the verifier is behind; send this again")
}

// take returns nil once the verifier has the whole record.
func (r *Receiver) take(ctx context.Context, record []byte, isJSON bool) *refusal {
	if len(record) == 0 {
		return nil
	}
	if refused := checkForm(record, isJSON); refused != nil {
		return refused
	}
	if refused := enter(ctx, r.turn); refused != nil {
		return refused
	}
	defer func() { <-r.turn }()
	if _, err := r.add(record); err != nil {
		return refuse(http.StatusBadRequest, "this is no OTLP request of traces: %v", err)
	}
	return nil
}

// note tells the user, since a sender may keep quiet, and spans that it drops leave the proof waiting.
func (r *Receiver) note(refused *refusal) {
	if _, told := r.heard.LoadOrStore(refused.status, true); !told && refused.status != http.StatusServiceUnavailable {
		select {
		case r.refused <- fmt.Sprintf("refused a request, and will not mention more like it: %s", refused.message):
		default:
		}
	}
}
