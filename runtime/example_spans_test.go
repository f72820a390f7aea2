package runtime_test

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime"
)

func ExampleTuple_Context() {
	save := func(in *runtime.Tuple, out *runtime.Collector) error {
		tracer := trace.SpanFromContext(in.Context()).TracerProvider().Tracer("orders")
		_, span := tracer.Start(in.Context(), "save order") // a child of the transfer
		defer span.End()
		out.Ack(in)
		return nil
	}
	runtime.NewTopology("orders").AddBolt(runtime.BoltSpec{
		Name: "save", Inputs: []runtime.Input{{From: "queue"}}, New: func() runtime.Bolt { return runtime.BoltFunc(save) },
	})
}

func ExampleMessage_origin() {
	next := func(ctx context.Context, out *runtime.SpoutCollector) error {
		headers := propagation.MapCarrier{"traceparent": "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"}
		origin := trace.SpanContextFromContext(propagation.TraceContext{}.Extract(ctx, headers))
		_, err := out.Send(runtime.Message{ID: "order-1", Values: []any{"tea"}, Origin: origin})
		return err
	}
	_ = next // the Next method of a spout
}
