package ship

import (
	"context"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
)

// client is one of OTLP's transports.
type client interface {
	// export sends an encoded request once. An error that is not a refusal may
	// pass, so the request is to be sent again.
	export(ctx context.Context, request []byte) (*collectorpb.ExportTraceServiceResponse, error)
	close()
}

// refusal is an answer after which OTLP forbids sending the request again.
type refusal struct{ error }

// throttled is an answer that says when to try again.
type throttled struct {
	error
	wait time.Duration
}

func (e *Endpoint) newClient() (client, error) {
	if e.grpc {
		return newGRPCClient(e)
	}
	return newHTTPClient(e), nil
}
