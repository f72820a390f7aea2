package topofile

import (
	"strings"
	"testing"
)

func TestKafkaMistakesHaveTheirLineAndQuoteNoSecret(t *testing.T) {
	const valid = `spouts:
  a:
    use: kafka
    with:
      brokers: [127.0.0.1:9092]
      topic: orders
      group: billing
      until: end
      tls: true
      sasl: {mechanism: plain, user: me, password_env: KAFKA_PASSWORD}
  b: {use: kafka, with: {brokers: 127.0.0.1:9092, topic: orders, group: audit}}
bolts:
  out: {use: kafka, with: {brokers: [127.0.0.1:9092], topic: billed}, inputs: [{from: a}]}
`
	t.Setenv("KAFKA_PASSWORD", "hunter2")
	if _, err := Parse("t.yaml", []byte(valid)); err != nil {
		t.Fatal(err)
	}
	if err := validate(t, compileSchema(t, ""), valid); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"[127.0.0.1:9092]", "[]", `4: spouts.a.with: kafka needs the option "brokers"`},
		{"[127.0.0.1:9092]", "[127.0.0.1]", `5: spouts.a.with.brokers.0: expected one HOST:PORT`},
		{"[127.0.0.1:9092]", `["me:hunter2@127.0.0.1:9092"]`, `5: spouts.a.with.brokers.0: expected one HOST:PORT`},
		{"topic: orders", "topic: my orders", `6: spouts.a.with.topic: a topic's name is`},
		{"      group: billing\n", "", `4: spouts.a.with: kafka needs the option "group"`},
		{"until: end", "until: noon", `8: spouts.a.with.until: expected "end"`},
		{"tls: true", "tls: {cert: a.pem}", `9: spouts.a.with.tls: a client's certificate needs both`},
		{"tls: true", "tls: {ca: kafka_test.go}", `9: spouts.a.with.tls.ca: the file holds no certificate`},
		{"tls: true", "tls: {ca: .}", `9: spouts.a.with.tls.ca: cannot read the file: it is not a regular file`},
		{"plain", "plane", `10: spouts.a.with.sasl.mechanism: unknown mechanism "plane"; did you mean "plain"?`},
		{"password_env: KAFKA_PASSWORD", "password: hunter2", `10: spouts.a.with.sasl: expected "mechanism"`},
		{"password_env: KAFKA_PASSWORD", "password_env: hunter2", `10: spouts.a.with.sasl.password_env: the environment has no such variable`},
		{"password_env: KAFKA_PASSWORD", "password_file: hunter2", `10: spouts.a.with.sasl.password_file: cannot read the file: no such file`},
		{", password_env: KAFKA_PASSWORD", "", `10: spouts.a.with.sasl: give one of`},
		{"audit", "billing", `11: spouts.b: the spout "a" already reads topic "orders" as group "billing"`},
		{"topic: billed", "topic: billed, group: g", `13: bolts.out.with: unknown option "group"`},
		{"    use: kafka\n", "    use: kafka\n    fields: [id, value]\n", `14: bolts.out.with: kafka writes the fields "key" and "value", but the input from "a" has`},
	} {
		_, err := Parse("t.yaml", []byte(strings.Replace(valid, c[0], c[1], 1)))
		if err == nil || !strings.HasPrefix(err.Error(), "t.yaml:"+c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
}
