package live

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/stormproof/stormproof/internal/printable"
)

const retryAfter = time.Second

// refusal is why a request was not taken. Only status 503 asks for it again.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, printable.Clip(strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD"), 500)}
}

func tooLarge() *refusal {
	return refuse(http.StatusRequestEntityTooLarge, "a request may have %d MiB, also after decompression", largestRequest>>20)
}

var grpcCodes = map[int]codes.Code{
	http.StatusBadRequest:            codes.InvalidArgument,
	http.StatusUnauthorized:          codes.Unauthenticated,
	http.StatusForbidden:             codes.PermissionDenied,
	http.StatusNotFound:              codes.Unimplemented,
	http.StatusMethodNotAllowed:      codes.Unimplemented,
	http.StatusRequestEntityTooLarge: codes.ResourceExhausted,
	http.StatusUnsupportedMediaType:  codes.InvalidArgument,
	http.StatusServiceUnavailable:    codes.Unavailable,
}

// asStatus is the answer over gRPC, and the body of that over HTTP.
func (r *refusal) asStatus() *status.Status {
	s := status.New(grpcCodes[r.status], r.message)
	if r.status == http.StatusServiceUnavailable {
		s, _ = s.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(retryAfter)}) // it always marshals
	}
	return s
}

// checkForm holds a record to its content type. The verifier would take any form, and unpack zstd beyond our limit.
func checkForm(record []byte, isJSON bool) *refusal {
	if isJSON && !bytes.HasPrefix(bytes.TrimLeft(record, " \t\r\n"), []byte("{")) {
		return refuse(http.StatusBadRequest, "the body is no JSON object")
	}
	if !isJSON && (record[0] == '{' || bytes.HasPrefix(record, []byte("\x28\xb5\x2f\xfd"))) {
		return refuse(http.StatusBadRequest, "the body is not protobuf")
	}
	return nil
}
