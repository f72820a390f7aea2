package main

import (
	"io"
	"os"
	"testing"

	"github.com/stormproof/stormproof/internal/memory"
)

// BenchmarkVerify is for profiles: it runs the command on the path in VERIFY_TRACES.
func BenchmarkVerify(b *testing.B) {
	path := os.Getenv("VERIFY_TRACES")
	if path == "" {
		b.Skip("VERIFY_TRACES names no file or folder")
	}
	memory.KeepPeakLow()
	for b.Loop() {
		if status := run([]string{path}, nil, io.Discard, os.Stderr); status == exitNotJudged {
			b.Fatal("nothing was judged")
		}
	}
}
