package components

import (
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
)

var (
	kafkaFields = []string{"key", "value"}
	topicName   = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)
)

func kafkaOptions(own ...string) []string {
	return append([]string{"brokers", "topic", "tls", "sasl"}, own...)
}

func configureKafkaSpout(c Config, spec *runtime.SpoutSpec) {
	source := kafka.Source{Cluster: readCluster(c), Topic: readTopic(c.With), Group: need(c.With, "group"), Stream: c.Stream}
	until := c.With.At("until")
	if source.UntilEnd = until.Given(); source.UntilEnd && until.Text("") != "end" {
		until.Refuse(`expected "end"; leave "until" out to read for ever`)
	}
	made := kafka.Spout(spec.Name, source)
	spec.New, spec.Durable, spec.Reads = made.New, made.Durable, made.Reads
}

func configureKafkaBolt(c Config, spec *runtime.BoltSpec) {
	spec.New = kafka.Bolt(spec.Name, kafka.Sink{Cluster: readCluster(c), Topic: readTopic(c.With)}).New
	for i, fields := range c.Inputs {
		if !slices.Contains(fields, "key") || !slices.Contains(fields, "value") {
			c.With.Refuse(`kafka writes the fields "key" and "value", but the input from %q has [%s]`, spec.Inputs[i].From, setting.Quoted(fields))
		}
	}
}

func need(at setting.Value, option string) string {
	text := at.At(option).Text("")
	if text == "" {
		at.Refuse("kafka needs the option %q", option)
	}
	return text
}

func readTopic(with setting.Value) string {
	topic := need(with, "topic")
	if !topicName.MatchString(topic) {
		with.At("topic").Refuse("a topic's name is 1 to 249 letters, digits, '.', '_' or '-'")
	}
	return topic
}

func readCluster(c Config) kafka.Cluster {
	cluster := kafka.Cluster{TLS: readTLS(c.With.At("tls"), c.Folder), SASL: readSASL(c.With.At("sasl"), c.Folder)}
	for _, broker := range c.With.At("brokers").List() {
		addr := broker.Text("")
		host, port, _ := net.SplitHostPort(addr)
		// It is not quoted, since a URL may hold a password.
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || host == "" || strings.ContainsAny(host, "@/, ") {
			broker.Refuse("expected one HOST:PORT, such as 127.0.0.1:9092")
		}
		cluster.Brokers = append(cluster.Brokers, addr)
	}
	if len(cluster.Brokers) == 0 {
		c.With.Refuse(`kafka needs the option "brokers", such as [127.0.0.1:9092]`)
	}
	return cluster
}
