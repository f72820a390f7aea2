package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/assertions/internal/report/view"
)

// Server serves the report page, the result and the metrics of the [Config] that has it.
type Server struct {
	address  address
	listener net.Listener
	http     *http.Server

	history      history
	metrics      metrics
	page, result document
	// polled is when a page last asked for an update, and told is closed once one has the verdict.
	polled atomic.Int64
	told   chan struct{}
}

// Serve listens at once, on loopback if the address has no host. Close the Server after the verdict.
func Serve(hostPort string) (s *Server, err error) {
	s = &Server{told: make(chan struct{}, 1)}
	if s.address, err = resolve("--serve", hostPort); err != nil {
		return nil, err
	}
	if s.listener, err = s.address.listen("--serve"); err != nil {
		return nil, err
	}
	s.page.write = s.writePageData
	s.result.write = func(w io.Writer, result *assertions.Result, _ bool) error { return result.WriteJSON(w) }
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.servePage)
	routes.HandleFunc("GET /page.json", s.serveUpdate)
	routes.HandleFunc("GET /result.json", func(w http.ResponseWriter, r *http.Request) { serveJSON(w, r, &s.result) })
	routes.Handle("GET /metrics", s.metrics.handler())
	s.http = newHTTPServer(s.guard(routes))
	go func() { _ = s.http.Serve(s.listener) }() // the verdict does not rest on it
	return s, nil
}

// URL is that of the page.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close waits up to a second for an open page to fetch the verdict. It does nothing to a nil Server.
func (s *Server) Close() {
	if s == nil {
		return
	}
	if s.page.isFinal() && time.Since(time.Unix(0, s.polled.Load())) < 3*time.Second {
		select {
		case <-s.told:
		case <-time.After(time.Second):
		}
	}
	shutDown(s.http)
}

// show keeps nothing of a result so far but copies.
func (s *Server) show(result *assertions.Result, final bool) {
	if s == nil {
		return
	}
	now := time.Now()
	s.history.add(result, now)
	s.metrics.set(result, now)
	s.page.offer(result, final)
	s.result.offer(result, final)
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if !s.address.isOwn(r.Host) {
			http.Error(w, "This server does not go by that name. Use its IP address, or the name that --serve was given.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) writePageData(w io.Writer, result *assertions.Result, final bool) error {
	return report.PageData(w, &report.Result{Account: result.Account, Verdict: result.Verdict, Runs: result.Runs}, struct {
		Now     int64           `json:"now"`
		Final   bool            `json:"final"`
		History json.RawMessage `json:"history"`
	}{time.Now().UnixMilli(), final, s.history.json()})
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	data, ok := await(w, r, &s.page)
	if !ok {
		return
	}
	var page bytes.Buffer
	policy, _ := view.WriteLivePage(&page, data.body) // a buffer takes all
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = page.WriteTo(w) // the reader may have gone
}

func (s *Server) serveUpdate(w http.ResponseWriter, r *http.Request) {
	s.polled.Store(time.Now().UnixNano())
	if sent := serveJSON(w, r, &s.page); sent != nil && sent.final {
		select {
		case s.told <- struct{}{}:
		default:
		}
	}
}

func serveJSON(w http.ResponseWriter, r *http.Request, d *document) *edition {
	e, ok := await(w, r, d)
	if !ok {
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(e.body) // the reader may have gone
	return e
}

// await answers the request itself if there is nothing to send.
func await(w http.ResponseWriter, r *http.Request, d *document) (*edition, bool) {
	e, err := d.next(r.Context())
	if errors.Is(err, errBusy) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
	return e, err == nil
}
