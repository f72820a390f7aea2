package live

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

const (
	mostConnections = 1024
	// requestTime bounds the reading of a request, and the writing of its answer.
	requestTime = 30 * time.Second
)

// address is where to listen.
type address struct {
	*net.TCPAddr
	// name is the host as it was given.
	name string
}

// resolve takes a port without a host for one on loopback.
func resolve(flag, given string) (a address, err error) {
	host, port := "", given
	if strings.Contains(given, ":") {
		host, port, _ = net.SplitHostPort(given) // on an error there is no port
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return a, fmt.Errorf("%s %q is no address; write it like 127.0.0.1:9464, or give only the port", flag, given)
	}
	if a.name = host; host == "" {
		host = "127.0.0.1"
	}
	if a.TCPAddr, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port)); err != nil {
		return a, fmt.Errorf("%s %s: %w", flag, given, err)
	}
	return a, nil
}

func (a address) listen(flag string) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", a.TCPAddr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return netutil.LimitListener(listener, mostConnections), nil
}

// isOwn refuses the Host of a web page that has pointed its own name at this machine.
func (a address) isOwn(host string) bool {
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || !a.IP.IsLoopback()
	}
	if strings.EqualFold(name, "localhost") || name != "" && strings.EqualFold(name, a.name) {
		return true
	}
	machine, err := os.Hostname()
	return err == nil && !a.IP.IsLoopback() && strings.EqualFold(name, machine)
}

func newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: requestTime, WriteTimeout: 2 * requestTime, IdleTimeout: 2 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0), // or any client could fill the terminal
	}
}

// shutDown gives the answers that are on their way a moment.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close() // its error is the listener's, which is closed already
	}
}
