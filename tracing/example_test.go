package tracing_test

import (
	"fmt"
	"log"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/stormproof/stormproof/tracing"
)

func ExampleNew() {
	process := tracing.Process{Run: "run-1", ID: "main-1", Worker: "main", Topology: tracing.Topology{
		Name: "pair",
		Components: []tracing.Component{
			{ID: "source", Kind: "spout", Tasks: []int{1}, Streams: map[string][]string{"default": {"n"}}},
			{ID: "sink", Kind: "bolt", Tasks: []int{2}, Inputs: []tracing.Input{{From: "source", Stream: "default", Grouping: "shuffle"}}},
		},
	}}
	exporter := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithSyncer(exporter), sdktrace.WithResource(resource.NewSchemaless(process.Attributes()...)))

	recorder, err := tracing.New(provider, process)
	if err != nil {
		log.Fatal(err)
	}
	recorder.Assign(1, map[string][]int{process.ID: {1, 2}})
	root := recorder.Emit(tracing.Emit{Task: 1, Stream: "default", Targets: []int{2}, Digest: 7, MessageID: "m1"})
	transfer := recorder.Transfer(tracing.Transfer{Emit: root, Source: 1, Task: 2, Local: true, Digest: 7})
	ack := recorder.Ack(2, transfer)
	recorder.Settle(1, root, tracing.Acked, tracing.ReceiptShare(1, ack))
	if err := recorder.Stop(tracing.Finished); err != nil {
		log.Fatal(err)
	}

	for _, span := range exporter.GetSpans() {
		fmt.Println(span.Name)
	}
	// Output:
	// start main
	// assign
	// emit default [1]
	// transfer 1→2 local
	// ack [2]
	// settle acked
	// stop finished
}

// A root reaches two bolts, and a third tuple is anchored to both copies.
func ExampleReceiptShare() {
	left, right, joined := tracing.Span{ID: 1}, tracing.Span{ID: 20}, tracing.Span{ID: 300} // their acks

	receipt := tracing.ReceiptSum(tracing.ReceiptShare(1, left), tracing.ReceiptShare(1, right))
	weight := tracing.ReceiptSum(1, 1)
	fmt.Println(tracing.ReceiptSum(receipt, tracing.ReceiptShare(weight, joined)))
	// Output: 621
}
