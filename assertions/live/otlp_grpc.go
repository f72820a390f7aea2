package live

import (
	"context"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip" // registers itself
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
)

const exportMethod = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"

// refusalKey passes the outcome of admission to the handler, since only that can answer in gRPC.
type refusalKey struct{}

func (r *Receiver) newGRPCServer() *grpc.Server {
	return grpc.NewServer(grpc.ForceServerCodecV2(rawCodec{}), grpc.MaxRecvMsgSize(largestRequest), grpc.UnknownServiceHandler(r.export))
}

func (r *Receiver) serveGRPC(w http.ResponseWriter, request *http.Request, refused *refusal) {
	if refused == nil && request.URL.Path != exportMethod {
		refused = refuse(http.StatusNotFound, "this receiver takes only traces")
	}
	request = request.WithContext(context.WithValue(request.Context(), refusalKey{}, refused))
	// Under net/http, gRPC reads ahead without a limit of its own.
	const prefixSize = 5
	if request.Body = http.MaxBytesReader(w, request.Body, prefixSize+largestRequest); refused != nil {
		request.Body = http.NoBody
	}
	r.grpc.ServeHTTP(w, request)
}

func (r *Receiver) export(_ any, stream grpc.ServerStream) error {
	refused := stream.Context().Value(refusalKey{}).(*refusal)
	if refused == nil {
		var record []byte
		if err := stream.RecvMsg(&record); err != nil { // gRPC has answered
			if status.Code(err) == codes.ResourceExhausted {
				r.note(tooLarge())
			}
			return err
		}
		refused = r.take(stream.Context(), record, false)
	}
	if refused != nil {
		r.note(refused)
		return refused.asStatus().Err()
	}
	return stream.SendMsg(nil)
}

// rawCodec leaves the decoding to the verifier. The only answer is the empty message.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(any) (mem.BufferSlice, error) { return nil, nil }

func (rawCodec) Unmarshal(data mem.BufferSlice, into any) error {
	*into.(*[]byte) = data.Materialize()
	return nil
}
