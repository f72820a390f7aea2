package live

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	typeProtobuf = "application/x-protobuf"
	typeJSON     = "application/json"
)

func (r *Receiver) serveHTTP(w http.ResponseWriter, request *http.Request, refused *refusal) {
	contentType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type")) // a wrong one is refused below
	if refused == nil {
		refused = r.takeHTTP(w, request, contentType)
	}
	marshal, body := protojson.Marshal, []byte("{}")
	if contentType != typeJSON {
		contentType, marshal, body = typeProtobuf, proto.Marshal, nil
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	if refused != nil {
		r.note(refused)
		switch refused.status {
		case http.StatusServiceUnavailable:
			header.Set("Retry-After", fmt.Sprint(retryAfter.Seconds()))
		case http.StatusMethodNotAllowed:
			header.Set("Allow", http.MethodPost)
		case http.StatusUnauthorized:
			header.Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(refused.status)
		body, _ = marshal(refused.asStatus().Proto()) // its text is valid
	}
	_, _ = w.Write(body) // a sender that has gone will send again
}

func (r *Receiver) takeHTTP(w http.ResponseWriter, request *http.Request, contentType string) *refusal {
	switch {
	case request.URL.Path != "/v1/traces":
		return refuse(http.StatusNotFound, "this receiver takes only traces, at /v1/traces")
	case request.Method != http.MethodPost:
		return refuse(http.StatusMethodNotAllowed, "spans are sent with POST")
	case contentType != typeProtobuf && contentType != typeJSON:
		return refuse(http.StatusUnsupportedMediaType, "the Content-Type must be %s or %s", typeProtobuf, typeJSON)
	case request.ContentLength > largestRequest:
		return tooLarge()
	}
	record, refused := readBody(w, request)
	if refused != nil {
		return refused
	}
	return r.take(request.Context(), record, contentType == typeJSON)
}

func readBody(w http.ResponseWriter, request *http.Request) (record []byte, _ *refusal) {
	body := http.MaxBytesReader(w, request.Body, largestRequest)
	var err error
	switch strings.ToLower(request.Header.Get("Content-Encoding")) {
	case "", "identity":
		record, err = io.ReadAll(body)
	case "gzip":
		var unpacked *gzip.Reader
		if unpacked, err = gzip.NewReader(body); err == nil {
			record, err = io.ReadAll(http.MaxBytesReader(w, unpacked, largestRequest))
		}
	default:
		return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip, or none")
	}
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large:
		return nil, tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusServiceUnavailable, "the request took over %v to arrive; send it again", requestTime)
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "cannot read the body: %v", err)
	}
	return record, nil
}
