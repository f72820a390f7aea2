// Command worker is the worker command with one more spout, which measures.
// With PROFILE set to a folder, each process writes a CPU profile there.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"github.com/stormproof/stormproof/runtime/cli"
)

func main() {
	if folder := os.Getenv("PROFILE"); folder != "" {
		if err := profile(filepath.Join(folder, fmt.Sprint(os.Getpid(), ".pprof"))); err != nil {
			log.Fatal(err)
		}
	}
	cli.Main(cli.SpoutWith("metered", configure))
}

// profile covers the first three seconds, since cli.Main does not return.
func profile(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	time.AfterFunc(3*time.Second, pprof.StopCPUProfile)
	return pprof.StartCPUProfile(file)
}
