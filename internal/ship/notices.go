package ship

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormproof/stormproof/internal/printable"
)

// A wait is told of once it has lasted firstNotice, and then every noticeInterval.
const (
	firstNotice    = time.Second
	noticeInterval = 5 * time.Second
)

func (e *Endpoint) say(line string) {
	e.saying.Lock()
	defer e.saying.Unlock()
	_, _ = fmt.Fprintln(e.notices, printable.Line(line)) // the spans go out all the same
}

func (e *Endpoint) sayOnce(line string) {
	once, _ := e.said.LoadOrStore(line, &sync.Once{})
	once.(*sync.Once).Do(func() { e.say(line) })
}

// announce comes before any span leaves.
func (e *Endpoint) announce() {
	line := "Sending spans to " + e.String()
	if e.origin != flagName {
		line += ", as " + e.origin + " says"
	}
	if e.withheld != "" {
		line += ", without " + e.withheld + ", which is meant for another endpoint"
	}
	e.sayOnce(line)
}

// during runs wait, and tells how it stands while that takes long.
func (e *Endpoint) during(wait func(), state func() (progress string, obstacle error)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	for pause := firstNotice; ; pause = noticeInterval {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		line, obstacle := state()
		if obstacle != nil {
			line += "; " + e.quotable(obstacle)
		}
		e.overdue.Store(true)
		e.say("Still sending to " + e.String() + ": " + line)
	}
}

// Remedy says how to send what is at path later, and ends with the command.
func (e *Endpoint) Remedy(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	address, variables := *e.url, ""
	switch {
	case e.grpc && !strings.HasPrefix(address.Scheme, "grpc"):
		address.Scheme, address.Host = strings.Replace(address.Scheme, "http", "grpc", 1), hostPort(e.url)
	case !e.grpc && address.Port() == grpcPort:
		variables = prefix + "TRACES_PROTOCOL=http/protobuf "
	}
	command := "verify push --otlp " + shellWord(public(&address))
	if !e.grpc && address.Path == "/" { // --otlp would add a path
		command = prefix + "TRACES_ENDPOINT=" + shellWord(public(&address)) + " verify push"
	}
	advice := "To send the run's spans"
	if e.hasSecret {
		advice += ", put the URL's password or query back into"
	}
	return advice + ": " + variables + command + " " + shellWord(path)
}

var bareWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// public returns a URL without anything that may be secret.
func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}

// quotable makes one short line of an error whose words may be the server's, and
// so may repeat a credential, with or without the "Bearer" before it.
func (e *Endpoint) quotable(err error) string {
	const longest = 300
	values := slices.AppendSeq([]string{e.password}, maps.Values(e.headers))
	for _, query := range e.url.Query() {
		values = append(values, query...)
	}
	var secrets []string
	for _, value := range values {
		if words := strings.Fields(value); len(words) > 0 {
			secrets = append(secrets, value, url.QueryEscape(value), words[len(words)-1])
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	text := err.Error()
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(text), " "))
}
