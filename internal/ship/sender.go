package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = time.Second
	// maxAsked is how long an endpoint that takes nothing can put off the end of a command.
	maxAsked = 2 * time.Minute
)

// partialSuccess reads the clients' error, whose type they do not export.
var partialSuccess = regexp.MustCompile(`(?s)^OTLP partial success: .*\((\d+) spans rejected\)$`)

// sender sends one request at a time through OpenTelemetry's client, which tries
// again by itself. It watches those attempts, to tell why it waits and for how long.
type sender struct {
	endpoint *Endpoint
	client   otlptrace.Client // nil until the first request

	mu       sync.Mutex
	obstacle error     // why the last attempt failed
	answered time.Time // when a request last had its final answer
	resume   time.Time // when the last answer asked to be tried again
	due      time.Time // when the attempt under way times out, if it deserves the wait
}

// send returns how many of a request's spans were rejected for good, and why. An
// error without any means that ctx ended first.
func (s *sender) send(ctx context.Context, request []byte) (rejected int, err error) {
	err = s.upload(ctx, request)
	if err != nil && ctx.Err() != nil {
		return 0, ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	obstacle := s.obstacle
	s.obstacle, s.answered = nil, time.Now()
	if err == nil {
		return 0, nil
	}
	match := partialSuccess.FindStringSubmatch(err.Error())
	if match == nil {
		return max(spansIn(request), 1), cmp.Or(obstacle, err)
	}
	if rejected, _ = strconv.Atoi(match[1]); rejected == 0 {
		return 0, nil // only a warning
	}
	return min(rejected, max(spansIn(request), 1)), err
}

func (s *sender) upload(ctx context.Context, request []byte) error {
	resources, err := resourcesOf(request)
	if err != nil {
		return err
	}
	if s.client == nil {
		client := s.newClient()
		if err := client.Start(ctx); err != nil {
			return err
		}
		s.client = client
	}
	return s.client.UploadTraces(ctx, resources)
}

func (s *sender) newClient() otlptrace.Client {
	if s.endpoint.grpc {
		return s.newGRPCClient()
	}
	return s.newHTTPClient()
}

// resourcesOf keeps each resource's bytes as unknown fields, which are sent as they
// are. That spares decoding the spans and encoding them again.
func resourcesOf(request []byte) (resources []*tracepb.ResourceSpans, err error) {
	for len(request) > 0 {
		number, kind, size := protowire.ConsumeField(request)
		if size < 0 {
			return nil, fmt.Errorf("a damaged frame was not sent: %w", protowire.ParseError(size))
		}
		if number == 1 && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(request)
			encoded, _ := protowire.ConsumeBytes(request[tag:])
			resource := &tracepb.ResourceSpans{}
			resource.ProtoReflect().SetUnknown(encoded)
			resources = append(resources, resource)
		}
		request = request[size:]
	}
	return resources, nil
}

// attempt bounds and notes one try, which returns the wait that the endpoint asked
// for. The clients' own timeout would bound all tries of a request together.
func (s *sender) attempt(ctx context.Context, try func(context.Context) (asked time.Duration, err error)) {
	bounded, timeout := ctx, s.endpoint.timeout
	if timeout > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	s.mu.Lock()
	if s.obstacle == nil || !s.resume.IsZero() {
		s.due = time.Now().Add(timeout)
	}
	s.mu.Unlock()
	asked, err := try(bounded)
	if ctx.Err() != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.obstacle, s.resume, s.due = err, time.Time{}, time.Time{}
	if asked > 0 {
		s.resume = time.Now().Add(asked)
		s.obstacle = fmt.Errorf("it asks for a wait of %v (%w)", max(asked.Round(time.Second), time.Second), err)
	} else if err != nil && bounded.Err() != nil {
		s.obstacle = fmt.Errorf("it did not answer in %v", timeout)
	}
}

// outOfPatience reports whether patience has passed without a final answer, counting
// from since at the earliest. A slow answer and a wait that was asked for are sat out.
func (s *sender) outOfPatience(since time.Time, patience time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answered.After(since) {
		since = s.answered
	}
	if s.resume.After(since) && s.resume.Sub(since) <= maxAsked {
		since = s.resume
	}
	return time.Since(since) >= patience && time.Now().After(s.due)
}

// await returns when done is closed, or patience has run out.
func (s *sender) await(done <-chan struct{}, patience time.Duration) {
	for since := time.Now(); ; {
		select {
		case <-done:
			return
		case <-time.After(pollInterval):
			if s.outOfPatience(since, patience) {
				return
			}
		}
	}
}

var errNoAnswer = errors.New("it did not answer in time")

// trouble returns why the request under way has not gone through, or nil.
func (s *sender) trouble() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.obstacle
}

func (s *sender) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.obstacle = nil
}

func (s *sender) close() {
	if s.client != nil {
		_ = s.client.Stop(context.Background()) // nothing is under way
	}
}
