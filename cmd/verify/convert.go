package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/export/otlp"
	"github.com/stormproof/stormproof/internal/suggest"
)

const convertUsage = `Usage: verify convert [--to otlp-json|otlp-proto] [--trace ID] PATH...

Writes the spans of any export to standard output as OTLP, other services' spans
too. otlp-json is one batch on each line; otlp-proto is one TracesData message.

Examples:
  verify convert runs/latest > run.jsonl
  verify convert --to otlp-proto jaeger-download.json > run.pb
`

func convert(args []string, std streams) (status int, err error) {
	flags := newFlags()
	form := flags.String("to", "otlp-json", "write `otlp-json|otlp-proto`")
	trace := flags.String("trace", "", "write only the trace with this `ID`")
	if err := parseFlags(flags, args, convertUsage, std); err != nil {
		return 0, err
	}
	if flags.NArg() == 0 {
		return 0, errors.New("name a run's folder, a trace file, or - for standard input; see verify convert --help")
	}
	if err := refuseOwnOutput(flags.Args(), std.out); err != nil {
		return 0, err
	}
	writer, err := writerOf(*form, std.out)
	if err != nil {
		return 0, err
	}
	notes, err := writer.Copy(flags.Args(), std.in, *trace)
	for _, note := range notes {
		tell(std.err, "note: "+note)
	}
	return 0, err
}

func writerOf(form string, out io.Writer) (*otlp.Writer, error) {
	endWith := func(end string) func([]byte, int) error {
		return func(batch []byte, _ int) error {
			_, err := out.Write(append(batch, end...))
			return err
		}
	}
	switch strings.ToLower(form) {
	case "otlp-json", "json":
		return otlp.NewJSONWriter(endWith("\n")), nil
	case "otlp-proto", "proto":
		if console.IsTerminal(out) {
			return nil, errors.New("--to otlp-proto writes binary data; send it to a file or a pipe, as in > run.pb")
		}
		// Messages in a row read as one, whose list is the longer for it.
		return otlp.NewProtoWriter(endWith("")), nil
	}
	return nil, errors.New("--to: " + suggest.Unknown("form", form, []string{"otlp-json", "otlp-proto"}))
}

// refuseOwnOutput stops `verify convert DIR > DIR/all.jsonl`, which would read what it writes without end.
func refuseOwnOutput(paths []string, out io.Writer) error {
	file, ok := out.(*os.File)
	if !ok {
		return nil
	}
	output, err := file.Stat()
	if err != nil || !output.Mode().IsRegular() {
		return nil
	}
	var refusal error
	for _, path := range paths {
		console.WalkFiles(path, func(name string, info fs.FileInfo) {
			if os.SameFile(info, output) {
				refusal = fmt.Errorf("%s is both the output and an input; write the output elsewhere", name)
			}
		})
	}
	return refusal
}
