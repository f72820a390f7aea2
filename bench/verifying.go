package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// The subscription workload has six spans a root.
const (
	fewRoots  = 100_000
	manyRoots = 10 * fewRoots
	mostRoots = 10 * manyRoots
)

// memoryLimit is in MB.
const memoryLimit = 200

var peakMemory = measureOf{name: "the verifier's peak memory", unit: "MB", atMost: 1}

// export returns the folder of a run with so many roots. It is made once.
func (b *bench) export(roots int) (string, error) {
	out := b.path(fmt.Sprint("export-", roots))
	if _, err := os.Stat(out); err == nil {
		return out, nil
	}
	_, err := b.subscription(roots, out)
	if err == nil {
		_, err = b.run(nil, "sync") // or the writing back would compete with what is measured next
	}
	return out, err
}

// verify runs the whole command on a run, which must pass.
func (b *bench) verify(roots int, env ...string) (usage, error) {
	out, err := b.export(roots)
	if err != nil {
		return usage{}, err
	}
	if err := intoPageCache(journals(out)...); err != nil {
		return usage{}, err
	}
	return b.run(env, b.path("verify"), "--strict", out)
}

func intoPageCache(paths ...string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) verifying() error {
	oneCore, err := b.verify(manyRoots, "GOMAXPROCS=1")
	if err != nil {
		return err
	}
	twoCores, err := b.verify(manyRoots, "GOMAXPROCS=2")
	if err != nil {
		return err
	}
	out, _ := b.export(manyRoots) // it is there
	const subject = "6 million spans"
	if err := b.besidePdata(measureOf{name: "verify's CPU on protobuf", unit: "s", atMost: 1.0 / 3}, subject, twoCores, journals(out)...); err != nil {
		return err
	}
	whole, err := b.run(nil, b.path("verify"), "--whole", out)
	if err != nil {
		return err
	}
	b.table.add(measureOf{name: "verify's peak memory", unit: "MB"}, subject, twoCores.peak/1e6, "with --whole", whole.peak/1e6)
	b.table.add(measureOf{name: "verify's time on two cores", unit: "s", atMost: 1 / 1.6}, subject, twoCores.wall.Seconds(), "on one", oneCore.wall.Seconds())
	return b.verifyingJSON()
}

func (b *bench) verifyingJSON() error {
	lines := b.path("export.jsonl")
	if _, err := os.Stat(lines); err != nil {
		if err := b.convert(lines); err != nil {
			return err
		}
	}
	if err := intoPageCache(lines); err != nil {
		return err
	}
	verified, err := b.run(nil, b.path("verify"), "--strict", lines)
	if err != nil {
		return err
	}
	return b.besidePdata(measureOf{name: "verify's CPU on OTLP JSON", unit: "s", atMost: 1}, "0.6 million spans", verified, lines)
}

// besidePdata runs the decoder as it comes, and then with room to collect garbage as seldom as verify does.
func (b *bench) besidePdata(m measureOf, subject string, verified usage, files ...string) error {
	decoded, err := b.pdata(nil, files...)
	if err != nil {
		return err
	}
	b.table.add(m, subject, verified.cpu.Seconds(), "pdata", decoded.cpu.Seconds())
	if decoded, err = b.pdata([]string{"GOGC=off", "GOMEMLIMIT=64MiB"}, files...); err == nil {
		b.table.add(m, "the same", verified.cpu.Seconds(), "pdata with a 64 MiB heap", decoded.cpu.Seconds())
	}
	return err
}

func (b *bench) convert(lines string) error {
	out, err := b.export(fewRoots)
	if err != nil {
		return err
	}
	file, err := os.Create(lines)
	if err != nil {
		return err
	}
	convert := b.command(b.path("verify"), "convert", out)
	convert.Stdout, convert.Stderr = file, os.Stderr
	return errors.Join(convert.Run(), file.Close())
}

// scaling needs 16 GB of disk.
func (b *bench) scaling() error {
	var before usage
	for roots := fewRoots; roots <= mostRoots; roots *= 10 {
		used, err := b.verify(roots)
		if err != nil {
			return err
		}
		if roots > fewRoots {
			subject := figure(6*float64(roots)/1e6) + " million spans"
			b.table.add(measureOf{name: "verify's CPU on ten times the spans", unit: "s", atMost: 12}, subject, used.cpu.Seconds(), "a tenth", before.cpu.Seconds())
			b.table.add(peakMemory, subject, used.peak/1e6, "the limit", memoryLimit)
		}
		before = used
	}
	return nil
}
