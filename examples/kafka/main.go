// Command kafka starts a broker, fills a topic with orders, and bills them on three
// workers, of which it kills one. After the verdict it shows what the broker holds.
//
// With a command such as "up FILE", it is the worker program with the bolt "bill".
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stormproof/stormproof/runtime/cli"
)

//go:embed orders.yaml
var ordersFile []byte

var (
	address    = pflag.String("broker", "", "the HOST:PORT of a broker to use, in place of kfake; it gets topics of its own, which are then deleted")
	count      = pflag.Int("orders", 4000, "how many orders to write")
	partitions = pflag.Int32("partitions", 4, "how many partitions each topic has")
	other      = pflag.String("topology", "", `another topology file that reads "orders", to run with no kill`)
)

func main() {
	const asWorker = "KAFKA_EXAMPLE_AS_WORKER"
	if os.Getenv(asWorker) != "" || len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		_ = os.Setenv(asWorker, "yes") // for the processes that "up" starts, whatever their arguments
		cli.Main(cli.Bolt(billBolt))
	}
	pflag.Parse()
	status, err := demonstrate()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kafka:", err)
		status = max(status, 1)
	}
	os.Exit(status)
}

func demonstrate() (status int, err error) {
	file, flags := ordersFile, []string{"--fault", "kill:w1@1s"}
	if *other != "" {
		if file, err = os.ReadFile(*other); err != nil {
			return 2, err
		}
		flags = nil
	}
	if *count < 1 || *partitions < 1 {
		return 2, errors.New("--orders and --partitions must be 1 or more")
	}
	// Ctrl-C reaches the run too, which drains. This process must outlive that, as its broker.
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	prefix := fmt.Sprintf("stormproof-example-%08x-", rand.Uint32())
	if *address == "" {
		cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
		if err != nil {
			return 2, err
		}
		defer cluster.Close()
		*address, prefix = cluster.ListenAddrs()[0], ""
	}
	b, err := dial(*address, prefix)
	if err != nil {
		return 2, err
	}
	defer b.close()
	if err := b.fill(interrupted, *count, *partitions); err != nil {
		return 2, fmt.Errorf("cannot write the orders to the broker at %s: %w", *address, err)
	}
	fmt.Printf("Wrote %d orders to the broker at %s.\n", *count, *address)
	if status, err = up(b.adapt(file), append(flags, pflag.Args()...)); err != nil || status == 2 || interrupted.Err() != nil {
		return status, err
	}
	fmt.Println()
	if err = b.showOffsets(); err == nil && *other == "" {
		err = b.checkBills(*count)
	}
	return status, err
}

// up is `worker up`, in a process of its own.
func up(file []byte, flags []string) (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 2, err
	}
	dir, err := os.MkdirTemp("", "stormproof-kafka-")
	if err != nil {
		return 2, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "orders.yaml")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		return 2, err
	}
	command := exec.Command(self, append([]string{"up", path}, flags...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	err = command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}
