package ship

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// newGRPCClient sets address, security and headers even where they are empty, or
// the client would take those of the environment's endpoint.
func (s *sender) newGRPCClient() otlptrace.Client {
	e := s.endpoint
	security := insecure.NewCredentials()
	if e.tls != nil {
		security = credentials.NewTLS(e.tls)
	}
	return otlptracegrpc.NewClient(
		otlptracegrpc.WithEndpoint("passthrough:///"+hostPort(e.url)),
		otlptracegrpc.WithTLSCredentials(security),
		otlptracegrpc.WithHeaders(e.headers),
		otlptracegrpc.WithTimeout(0),
		otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{Enabled: true, InitialInterval: firstBackoff, MaxInterval: maxBackoff}),
		otlptracegrpc.WithDialOption(
			grpc.WithUnaryInterceptor(s.intercept),
			// By default gRPC waits up to two minutes before it dials again.
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff:           backoff.Config{BaseDelay: firstBackoff, Multiplier: 2, Jitter: 0.2, MaxDelay: maxBackoff},
				MinConnectTimeout: 20 * time.Second,
			})))
}

func (s *sender) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) (err error) {
	s.attempt(ctx, func(ctx context.Context) (asked time.Duration, _ error) {
		if err = invoke(ctx, method, request, reply, conn, options...); err == nil {
			return 0, nil
		}
		answer := status.Convert(err)
		for _, detail := range answer.Details() {
			if retry, ok := detail.(*errdetails.RetryInfo); ok {
				asked = retry.GetRetryDelay().AsDuration()
			}
		}
		return asked, fmt.Errorf("gRPC %s: %s", answer.Code(), answer.Message())
	})
	return err
}
