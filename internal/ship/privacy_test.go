package ship

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestRedirectKeepsTheSpansAndTheSecretsStayHome(t *testing.T) {
	setVariables(t, "HEADERS=api-key=s3cret")
	for _, code := range []int{http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		for _, home := range []bool{true, false} {
			r := &receiver{seen: map[int64]int{}}
			take := func(w http.ResponseWriter, in *http.Request) {
				if seen := fmt.Sprint(in.URL, in.Header); strings.Contains(seen, "s3cret") != home || strings.Contains(seen, "Basic") != home {
					t.Errorf("%d, at home %v: the request is %s", code, home, seen)
				}
				r.ServeHTTP(w, in)
			}
			target := tracesPath
			if !home {
				target = serve(t, take) + tracesPath
			}
			address := serve(t, func(w http.ResponseWriter, in *http.Request) {
				if in.URL.RequestURI() == "/old?token=s3cret" {
					http.Redirect(w, in, target, code)
				} else {
					take(w, in)
				}
			})
			said, err := shipThree(t, strings.Replace(address, "://", "://me:s3cret@", 1)+"/old?token=s3cret", time.Minute)
			must(t, err)
			if r.distinct() != 3 || strings.Contains(said, target) == home || strings.Contains(said, "s3cret") {
				t.Errorf("%d, at home %v: %d spans arrived, and it said %q", code, home, r.distinct(), said)
			}
		}
	}
}

func TestSameServer(t *testing.T) {
	for pair, want := range map[string]bool{
		"http://localhost/a http://LOCALHOST:80/b":     true,
		"http://localhost https://localhost":           true,
		"http://localhost:4317 grpc://localhost":       true,
		"https://localhost:4318 http://localhost:4318": false,
		"http://localhost:1 http://localhost:2":        false,
		"https://localhost https://sub.localhost":      false,
	} {
		first, second, _ := strings.Cut(pair, " ")
		meant, _ := url.Parse(first)
		other, _ := url.Parse(second)
		if sameServer(meant, other) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestHeadersGoOnlyToTheirEndpoint(t *testing.T) {
	const shared, traces = " HEADERS=authorization=shared", " TRACES_HEADERS=authorization=traces"
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("spans went to the environment's endpoint") })
	for variables, want := range map[string]string{
		shared:                   "shared",
		"ENDPOINT=HERE" + shared: "shared",
		"TRACES_ENDPOINT=HERE/x" + shared + traces:             "traces",
		"ENDPOINT=AWAY" + shared:                               "",
		"ENDPOINT=AWAY" + traces:                               "",
		"TRACES_ENDPOINT=AWAY" + shared + traces:               "",
		"ENDPOINT=HERE TRACES_ENDPOINT=AWAY" + shared + traces: "shared",
	} {
		forEachProtocol(t, func(t *testing.T, r *receiver) {
			r.start(t)
			address := r.scheme + "://" + r.address
			setVariables(t, strings.NewReplacer("HERE", address, "AWAY", elsewhere).Replace(variables))
			said, err := shipThree(t, address, time.Minute)
			must(t, err)
			if r.authorization != want || strings.Contains(said, "meant for another endpoint") != (want == "") {
				t.Errorf("%s: the header arrived as %q, and it said %q", variables, r.authorization, said)
			}
		})
	}
}

func TestTheClientsTakeNoOtherEncodingOrTLSFromTheEnvironment(t *testing.T) {
	file, _ := selfSigned(t)
	t.Setenv(prefix+"CERTIFICATE", file)
	setVariables(t, "PROTOCOL=http/json")
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newSource(t, 3)
		requireAllShipped(t, r.endpoint(t).Follow(s.path, 0), s, r)
	})
}

func TestTheEnvironmentsEndpointIsNamedAndItsPathKept(t *testing.T) {
	for variable, want := range map[string]string{
		"TRACES_ENDPOINT=HERE": "/", "TRACES_ENDPOINT=HERE/": "/", "TRACES_ENDPOINT=HERE/a%2Fb/": "/a%2Fb/",
		"ENDPOINT=HERE/a%2Fb/": "/a%2Fb/v1/traces",
	} {
		t.Run(want, func(t *testing.T) {
			address := serve(t, func(_ http.ResponseWriter, in *http.Request) {
				if in.RequestURI != want {
					t.Errorf("%s: the request is for %s", variable, in.RequestURI)
				}
			})
			setVariables(t, strings.Replace(variable, "HERE", strings.Replace(address, "://", "://me:s3cret@", 1), 1))
			said, err := shipThree(t, "", time.Minute)
			must(t, err)
			name, _, _ := strings.Cut(variable, "=")
			if !strings.HasPrefix(said, "Sending spans to "+address+want+", as "+prefix+name+" says\n") {
				t.Errorf("it said %q", said)
			}
		})
	}
}

func TestOffSwitches(t *testing.T) {
	for _, c := range []struct {
		name, value, flag string
		off               bool
	}{
		{"OTEL_SDK_DISABLED", "TRUE", "", true},
		{"OTEL_SDK_DISABLED", "true", "http://localhost", true},
		{"OTEL_SDK_DISABLED", "false", "", false},
		{"OTEL_TRACES_EXPORTER", "None", "", true},
		{"OTEL_TRACES_EXPORTER", "none", "http://localhost", true},
		{"OTEL_TRACES_EXPORTER", "console", "", true},
		{"OTEL_TRACES_EXPORTER", "console", "http://localhost", false},
		{"OTEL_TRACES_EXPORTER", "console, otlp", "", false},
	} {
		t.Run(c.value, func(t *testing.T) {
			t.Setenv(c.name, c.value)
			setVariables(t, "ENDPOINT=http://localhost")
			var said strings.Builder
			e, err := Configure(c.flag, &said)
			if err != nil || (e == nil) != c.off || strings.Contains(said.String(), c.name) != c.off {
				t.Errorf("%+v: got %v, %v, and it said %q", c, e, err, &said)
			}
		})
	}
}

func TestRemedyReachesTheSameEndpoint(t *testing.T) {
	for _, c := range []struct{ variables, path, want string }{
		{"ENDPOINT=http://localhost:4318", "runs/a", "spans: verify push --otlp http://localhost:4318/v1/traces runs/a"},
		{"ENDPOINT=https://localhost PROTOCOL=grpc", "-a", ": verify push --otlp grpcs://localhost:443 ./-a"},
		{"ENDPOINT=grpc://[::1]", "a", ": verify push --otlp 'grpc://[::1]' a"},
		{"TRACES_ENDPOINT=http://localhost", "a", ": " + prefix + "TRACES_ENDPOINT=http://localhost/ verify push a"},
		{"ENDPOINT=http://localhost:4317 PROTOCOL=http/protobuf", "a", "PROTOCOL=http/protobuf verify push --otlp http://localhost:4317/v1/traces a"},
		{"TRACES_ENDPOINT=http://me:s3cret@localhost/in?key=s3cret", "a", "back into: verify push --otlp http://localhost/in a"},
	} {
		t.Run(c.want, func(t *testing.T) {
			setVariables(t, c.variables)
			e, err := Configure("", io.Discard)
			must(t, err)
			if got := e.Remedy(c.path); !strings.HasSuffix(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
	const word = `it's ~ "$HOME" *;\ é`
	if got, err := exec.Command("sh", "-c", "printf %s "+shellWord(word)).Output(); err != nil || string(got) != word {
		t.Errorf("the shell reads %q, %v", got, err)
	}
}
