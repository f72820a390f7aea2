package runtime_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
)

func TestStartNamesTheEndpointAndWaitTheCommand(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", server.URL+"/in")
	t.Setenv("OTEL_SDK_DISABLED", "")
	t.Setenv("OTEL_TRACES_EXPORTER", "")
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	equal(t, "the error", err, nil)
	defer func(original *os.File) {
		os.Stderr = original
		equal(t, "the error", stderr.Close(), nil)
	}(os.Stderr)
	os.Stderr = stderr

	plan, err := topologyOf(countTo(1), bolt("sink", from("source"), ack)).Compile()
	equal(t, "the error", err, nil)
	worker, err := runtime.Start(t.Context(), plan, runtime.Config{Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if err := worker.Wait(); err == nil || !strings.Contains(err.Error(), "verify push --otlp "+server.URL+"/in ") {
		t.Errorf("Wait returned %v", err)
	}
	if said, _ := os.ReadFile(stderr.Name()); !strings.Contains(string(said), "Sending spans to "+server.URL+"/in") {
		t.Errorf("standard error has %q", said)
	}
}
