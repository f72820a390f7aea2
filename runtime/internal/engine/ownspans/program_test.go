package ownspans_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

// role, in the environment, makes the test binary a user's program.
const role = "OWNSPANS_TEST_ROLE"

// tracer is made before any provider is set, as a package's usually is.
var tracer = otel.Tracer("test")

type once struct{}

func (once) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if err := out.Emit("1", 1); err != nil {
		return err
	}
	return runtime.ErrExhausted
}

func save(in *runtime.Tuple, out *runtime.Collector) error {
	_, span := tracer.Start(in.Context(), "save")
	span.End()
	_, span = tracer.Start(context.Background(), "chore")
	span.End()
	out.Ack(in)
	return nil
}

type printer struct{ sdktrace.SpanExporter }

func (printer) ExportSpans(_ context.Context, spans []sdktrace.ReadOnlySpan) error {
	fmt.Println("the program got", spans[0].Name())
	return nil
}

func TestMain(m *testing.M) {
	switch os.Getenv(role) {
	case "":
		os.Exit(m.Run())
	case "with a provider":
		otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(printer{})))
	}
	topology := runtime.NewTopology("orders")
	topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, New: func() runtime.Spout { return once{} }})
	topology.AddBolt(runtime.BoltSpec{
		Name: "sink", Inputs: []runtime.Input{{From: "source"}}, New: func() runtime.Bolt { return runtime.BoltFunc(save) },
	})
	cli.Main(cli.Topology(topology))
}

// runProgram returns what it printed, and the service of each span that it shipped, by name.
func runProgram(t *testing.T, as, command string) (output string, services map[string]string) {
	t.Helper()
	var mu sync.Mutex
	services = map[string]string{}
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(body)
		if err != nil {
			t.Error(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, resource := range traces.ResourceSpans().All() {
			service, _ := resource.Resource().Attributes().Get("service.name")
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					services[span.Name()] = service.Str()
				}
			}
		}
	}))
	defer endpoint.Close()
	program := exec.CommandContext(t.Context(), os.Args[0], command, "--out", filepath.Join(t.TempDir(), "run"), "--otlp", endpoint.URL)
	program.Env = append(os.Environ(), role+"="+as)
	printed, err := program.CombinedOutput()
	if err != nil || strings.Contains(string(printed), "not shipped") {
		t.Fatalf("%s: %v\n%s", command, err, printed)
	}
	return string(printed), services
}

func TestSpansOfTheGlobalProviderAreShipped(t *testing.T) {
	for _, command := range []string{"run", "up"} {
		if _, services := runProgram(t, "plain", command); services["save"] != "sink" || services["chore"] != "orders" {
			t.Errorf("%s shipped %v", command, services)
		}
	}
}

func TestAProgramKeepsItsGlobalProvider(t *testing.T) {
	output, services := runProgram(t, "with a provider", "run")
	if !strings.Contains(output, "the program got save") || services["save"] != "" {
		t.Errorf("shipped %v, and printed\n%s", services, output)
	}
}
