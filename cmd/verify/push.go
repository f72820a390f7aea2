package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/stormproof/stormproof/internal/export/otlp"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/ship"
)

const pushUsage = `Usage: verify push --otlp URL PATH...

Sends the spans of any export to a Collector or Jaeger. The exit status is 0 only
if every span was accepted. The OTEL_EXPORTER_OTLP_* variables apply.

Examples:
  verify push --otlp http://127.0.0.1:4318 runs/latest
  verify push --otlp grpc://127.0.0.1:4317 traces.jsonl.zst
`

func push(args []string, std streams) (status int, err error) {
	flags := newFlags()
	address := flags.String("otlp", "", "send to the OTLP endpoint at `URL`")
	patience := flags.Duration("patience", 30*time.Second, "try each request again for up to `D`")
	if err := parseFlags(flags, args, pushUsage, std); err != nil {
		return 0, err
	}
	endpoint, err := ship.Configure(*address, std.err)
	switch {
	case err != nil:
		return 0, err
	case endpoint == nil && *address != "":
		return 0, errors.New("unset that variable to push")
	case endpoint == nil:
		return 0, errors.New("say where to send the spans, as in --otlp http://127.0.0.1:4318")
	case *patience <= 0:
		return 0, errors.New("--patience must be above 0, such as 30s")
	case flags.NArg() == 0:
		return 0, errors.New("name a run's folder, a trace file, or - for standard input; see verify push --help")
	}
	pusher := endpoint.NewPusher(*patience)
	defer pusher.Close()
	notes, err := otlp.NewProtoWriter(pusher.Send).Copy(flags.Args(), std.in, "")
	for _, note := range notes {
		tell(std.err, "note: "+note)
	}
	if err != nil {
		return 0, fmt.Errorf("%w; stopped with %s accepted", err, plain.Count(pusher.Accepted, "span"))
	}
	_, err = fmt.Fprintf(std.out, "sent %s to %s\n", plain.Count(pusher.Accepted, "span"), endpoint)
	return 0, err
}
