package export

import (
	"errors"
	"fmt"
	"io/fs"
)

var (
	errEmpty     = errors.New("it is empty")
	errNotTraces = errors.New("not a trace file: expected a journal (.otlp), OTLP, or the JSON of Jaeger, Tempo, Zipkin or stdouttrace")
	// errBinary may be spans in a packing that we do not know.
	errBinary = fmt.Errorf("%w; if it is packed with other than gzip or zstd, unpack it first", errNotTraces)
)

// unreadForm says what a file is, when we know the form but take no spans from it.
type unreadForm string

func (u unreadForm) Error() string { return "it is " + string(u) }

// damage is a fault in a file that is not merely a cut-off end.
type damage struct {
	offset int64
	cause  error
}

func (d damage) Error() string {
	return fmt.Sprintf("damaged record at byte offset %d: %v", d.offset, d.cause)
}

// inRecord is a fault at a known byte of a record.
type inRecord struct {
	at    int
	cause error
}

func (e inRecord) Error() string { return e.cause.Error() }

// damageIn gives a fault its place in the file. The bytes that were parsed begin shift after the record does.
func damageIn(record int64, shift int, err error) damage {
	if place, located := errors.AsType[inRecord](err); located {
		return damage{record + int64(shift+place.at), place.cause}
	}
	return damage{record, err}
}

// torn is a last record that its writer did not finish.
type torn struct{ offset int64 }

func (t torn) Error() string {
	return fmt.Sprintf("skipped a torn last record at byte offset %d", t.offset)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// named puts the file's name before err, in place of the system call's.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
