package kafkatest

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const properties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[1]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=%[3]s
auto.create.topics.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
`

// Real starts Apache Kafka, with any more settings as "key=value". It needs Java,
// and Maven the first time, and fails the test without them.
func Real(t testing.TB, settings ...string) *Broker {
	t.Helper()
	b, dir := &Broker{t: t}, t.TempDir()
	addrs := b.freeAddrs(2)
	b.Addr = addrs[0]
	config := filepath.Join(dir, "server.properties")
	text := fmt.Sprintf(properties, addrs[0], addrs[1], filepath.Join(dir, "data")) + strings.Join(settings, "\n")
	b.must(os.WriteFile(config, []byte(text), 0o600))

	root := b.output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/stormproof/stormproof"))
	jars := filepath.Join(b.output(exec.Command(filepath.Join(root, "tools", "kafka.sh"))), "*")
	java := func(args ...string) *exec.Cmd {
		return exec.Command("java", append([]string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", jars}, args...)...)
	}
	b.output(java("kafka.tools.StorageTool", "format", "-t", "c3Rvcm1wcm9vZi10ZXN0cw", "-c", config))
	b.start = func() func() { return b.serve(java("kafka.Kafka", config)) }
	t.Cleanup(b.Stop)
	b.Start()
	return b
}

// serve returns once the broker takes requests.
func (b *Broker) serve(server *exec.Cmd) (stop func()) {
	var said bytes.Buffer
	server.Stdout, server.Stderr, server.SysProcAttr = &said, &said, endWithParent()
	b.must(server.Start())
	running, ended := context.WithCancel(context.Background())
	go func() {
		_ = server.Wait() // it is always killed
		ended()
	}()
	stop = func() {
		_ = server.Process.Kill()
		<-running.Done()
	}
	ctx, cancel := context.WithTimeout(running, 3*time.Minute)
	defer cancel()
	client := b.Client()
	defer client.Close()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if cluster, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client); err == nil && len(cluster.Brokers) > 0 {
			return stop
		}
	}
	stop()
	b.t.Fatalf("Kafka did not start:\n%s", &said)
	return nil
}

func (b *Broker) freeAddrs(count int) (addrs []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		b.must(err)
		defer func() { _ = listener.Close() }()
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs
}

func (b *Broker) output(command *exec.Cmd) string {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s%s", command, err, printed, &complaints)
	}
	return strings.TrimSpace(string(printed))
}
