// Package secret turns the key that a run's workers share into the keys of their
// gossip and their links.
package secret

import (
	"bytes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Variable is the environment variable that holds the key if no file is named.
const Variable = "STORMPROOF_KEY"

const (
	// shortest is no promise of strength, but keeps out a word or an empty file.
	shortest = 16
	longest  = 4096
	advice   = "make one with: openssl rand -base64 32"
)

// Key is a shared secret. Nil is none.
type Key []byte

// Random returns a new key, for workers that need not be joined from outside.
func Random() Key { return Key(rand.Text() + rand.Text()) }

// Load reads the key from a file or, if path is empty, from [Variable]. It
// returns nil if there is neither.
func Load(path string) (Key, error) {
	if path == "" {
		text, set := os.LookupEnv(Variable)
		if !set {
			return nil, nil
		}
		return Parse(Variable, []byte(text))
	}
	file, err := os.Open(path)
	var text []byte
	if err == nil {
		defer func() { _ = file.Close() }()
		text, err = io.ReadAll(io.LimitReader(file, longest+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: cannot read the key: %w", path, pathErr.Err)
	}
	return Parse(path, text)
}

// Parse makes a key of text from source, however an editor saved it. A byte order
// mark and white space do not count, since a long key is wrapped into lines.
func Parse(source string, text []byte) (Key, error) {
	if len(text) > longest {
		return nil, fmt.Errorf("%s: over %d bytes is too long for a key; %s", source, longest, advice)
	}
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text); err == nil {
		text = decoded
	}
	if text = bytes.Join(bytes.Fields(text), nil); len(text) < shortest {
		return nil, fmt.Errorf("%s: a key needs at least %d characters, and this has %d; %s", source, shortest, len(text), advice)
	}
	return text, nil
}

// Gossip returns the AES-256 key for memberlist, or nil if k is.
func (k Key) Gossip() []byte {
	if k == nil {
		return nil
	}
	return k.derive("gossip")
}

func (k Key) derive(purpose string) []byte {
	derived, err := hkdf.Key(sha256.New, []byte(k), nil, "stormproof "+purpose, 32)
	if err != nil {
		panic(err) // only for a longer key than HKDF can give
	}
	return derived
}
