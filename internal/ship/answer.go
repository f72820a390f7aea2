package ship

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	protobufType = "application/x-protobuf"
	jsonType     = "application/json"
)

func mediaType(response *http.Response) string {
	name, _, err := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if err != nil {
		return "" // as the client sees it
	}
	return name
}

// checkAcceptance refuses a 2xx that is not OTLP's. The client takes a login page,
// Jaeger's UI or {"error": …} for delivery.
func checkAcceptance(response *http.Response, body []byte) error {
	switch kind := mediaType(response); {
	case len(body) == 0:
		return nil
	case kind == protobufType:
		var answer collectorpb.ExportTraceServiceResponse
		if proto.Unmarshal(body, &answer) == nil && answer.GetPartialSuccess() != nil {
			return nil
		}
	case kind == jsonType:
		var answer map[string]json.RawMessage
		if json.Unmarshal(body, &answer) == nil && (len(answer) == 0 || answer["partialSuccess"] != nil || answer["partial_success"] != nil) {
			return nil
		}
		return fmt.Errorf("the answer is not OTLP: %s", body)
	}
	return errors.New("the answer is not OTLP; is this the right port, and does it want a login?")
}

// complaint words an answer that is no 2xx. The client would quote a protobuf's
// bytes, and leave out the status of one that it tries again.
func complaint(response *http.Response, body []byte) error {
	var status statuspb.Status
	location, err := response.Location()
	switch kind := mediaType(response); {
	case err == nil:
		return fmt.Errorf("HTTP %s, to %s", response.Status, public(location))
	case kind == protobufType && proto.Unmarshal(body, &status) == nil && status.GetMessage() != "":
		return fmt.Errorf("HTTP %s: %s", response.Status, status.GetMessage())
	case len(body) > 0 && (kind == jsonType || kind == "text/plain"):
		return fmt.Errorf("HTTP %s: %s", response.Status, body)
	}
	return fmt.Errorf("HTTP %s", response.Status)
}

// retryAfter is the wait that the client keeps, and does not tell of.
func retryAfter(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(value, 10, 31) // 0 if it is no number, and the most if too large
	return time.Duration(seconds) * time.Second
}
