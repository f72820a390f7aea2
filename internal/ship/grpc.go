package ship

import (
	"context"
	"fmt"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type grpcClient struct {
	conn    *grpc.ClientConn
	headers metadata.MD
}

func newGRPCClient(e *Endpoint) (client, error) {
	security := insecure.NewCredentials()
	if e.tls != nil {
		security = credentials.NewTLS(e.tls)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		// By default gRPC waits up to two minutes before it dials again.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstBackoff, Multiplier: 2, Jitter: 0.2, MaxDelay: maxBackoff},
			MinConnectTimeout: 20 * time.Second,
		}),
	}
	if e.gzip {
		options = append(options, grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name)))
	}
	conn, err := grpc.NewClient("passthrough:///"+e.hostPort(), options...)
	return grpcClient{conn, metadata.New(e.headers)}, err
}

func (c grpcClient) close() {
	_ = c.conn.Close() // fails only if closed already
}

func (c grpcClient) export(ctx context.Context, data []byte) (*collectorpb.ExportTraceServiceResponse, error) {
	// Unknown fields are sent as they are, which spares decoding the spans.
	request := &collectorpb.ExportTraceServiceRequest{}
	request.ProtoReflect().SetUnknown(data)
	answer, err := collectorpb.NewTraceServiceClient(c.conn).Export(metadata.NewOutgoingContext(ctx, c.headers), request)
	if err != nil {
		return nil, classify(status.Convert(err))
	}
	return answer, nil
}

func classify(s *status.Status) error {
	err := fmt.Errorf("gRPC %s: %s", s.Code(), s.Message())
	for _, detail := range s.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return throttled{err, retry.GetRetryDelay().AsDuration()}
		}
	}
	switch s.Code() {
	case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
		return err
	}
	return refusal{err}
}
