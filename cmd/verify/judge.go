package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/jaeger"
	"github.com/stormproof/stormproof/internal/pagefile"
	"github.com/stormproof/stormproof/internal/setting"
)

// verify is the command without a subcommand.
func verify(args []string, std streams) (status int, err error) {
	call, err := parse(args, std)
	if err != nil {
		return 0, err
	}
	if call.version {
		_, err = fmt.Fprintln(std.out, "verify", console.Version())
		return 0, err
	}
	if call.options.Expect, err = readExpectations(call.expect); err != nil {
		return 0, err
	}
	if call.html != "" {
		if err := pagefile.Check(call.html); err != nil {
			return 0, err
		}
	}
	if call.live.wanted() {
		return call.judgeLive(std)
	}
	measured := call.paths
	if call.jaeger != "" {
		measured = nil // its size is not known
	}
	var clearBar func()
	call.options.Progress, clearBar = console.Progress(std.err, measured)
	result, err := call.judge(std.in)
	clearBar()
	if err != nil {
		return 0, err
	}
	return call.report(result, std)
}

func (c call) report(result *assertions.Result, std streams) (status int, err error) {
	write := formats[c.format]
	if c.format != "text" { // the text has its notes within
		for _, note := range result.Notes {
			tell(std.err, "note: "+note)
		}
	} else if console.TakesColour(std.out) {
		write = (*assertions.Result).WriteColouredText
	}
	if err = write(result, std.out); err == nil && c.html != "" {
		err = pagefile.Save(c.html, result.WriteHTML)
	}
	return result.Verdict.ExitCode(), err
}

func readExpectations(paths []string) (*assertions.Expectations, error) {
	var all *expect.List
	for _, path := range paths {
		if path == "" {
			return nil, errors.New("--expect must not be empty")
		}
		source, err := setting.Read(path, "file of expectations")
		if err != nil {
			return nil, err
		}
		more, err := expect.Parse(path, source)
		if err != nil {
			return nil, err
		}
		all = expect.Join(all, more)
	}
	return (*assertions.Expectations)(all), nil
}

// judge gives the verifier what it fetches from Jaeger in place of standard input.
func (c call) judge(stdin io.Reader) (*assertions.Result, error) {
	if c.jaeger == "" {
		c.options.Stdin = stdin
		return assertions.Verify(c.paths, c.options)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	spans, sink := io.Pipe()
	fetched := make(chan error, 1)
	go func() {
		err := jaeger.Fetch(ctx, c.jaeger, c.options.Run, c.lookback, sink)
		fetched <- err
		_ = sink.CloseWithError(err) // it always returns nil
	}()
	c.options.Stdin, c.options.Whole = spans, true // Jaeger gives them in no order
	result, err := assertions.Verify(append(c.paths, "-"), c.options)
	cancel()
	_ = spans.CloseWithError(context.Canceled)
	if cause := <-fetched; cause != nil && !errors.Is(cause, context.Canceled) {
		return nil, cause
	}
	return result, err
}
