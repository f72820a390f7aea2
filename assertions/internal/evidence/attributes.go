package evidence

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// attr numbers the attributes that the verifier reads.
type attr uint8

const (
	attrOp attr = iota
	attrSeq
	attrContract
	attrWorker
	attrTopology
	attrJoined
	attrLacks
	attrEpoch
	attrAssignment
	attrTask
	attrStream
	attrTargets
	attrDigest
	attrMessageID
	attrAnchors
	attrTransport
	attrKey
	attrReason
	attrOutcome
	attrReceipt
	attrProcess
	attrLastSeq
	attrValues
	attrPeers
	attrOpaque
	attrCause
	attrAttempt
	attrPartition
	attrOffset
	attrRecords
	attrLife
	attrRevision
	attrCount
)

var attrNames = [attrCount]string{
	contract.AttrOp, contract.AttrSeq, contract.AttrContract, contract.AttrWorker, contract.AttrTopology,
	contract.AttrJoined, contract.AttrLacks, contract.AttrEpoch, contract.AttrAssignment, contract.AttrTask,
	contract.AttrStream, contract.AttrTargets, contract.AttrDigest, contract.AttrMessageID, contract.AttrAnchors,
	contract.AttrTransport, contract.AttrKey, contract.AttrReason, contract.AttrOutcome, contract.AttrReceipt,
	contract.AttrProcess, contract.AttrLastSeq, contract.AttrValues, contract.AttrPeers, contract.AttrOpaque, contract.AttrCause,
	contract.AttrAttempt, contract.AttrPartition, contract.AttrOffset, contract.AttrCount, contract.AttrLife, contract.AttrRevision,
}

const (
	attrPrefix     = "tuple."
	jaegerWarnings = "@jaeger@warnings"
	// jaegerAdjusted is in the warning on a span that was moved, and not in the
	// one which says that adjustment is disabled.
	jaegerAdjusted = "timestamps were adjusted"
)

// attrsByLetter lists the attributes by the letter after their prefix, which beats a map.
var attrsByLetter = func() (table [256][]attr) {
	for a, name := range attrNames {
		letter := name[len(attrPrefix)]
		table[letter] = append(table[letter], attr(a))
	}
	return table
}()

// attributes reads one span's attributes by type, and keeps the first flaw and the first want.
type attributes struct {
	values [attrCount]*export.Attribute
	// present and kept have a bit for each attr. An attribute that is not kept goes into the hash.
	present, kept uint64
	others        uint64
	timeAdjusted  bool
	flaw          string
	want          Want
}

// unknown is the attr of a tuple.* attribute that the verifier does not read, and foreign that of any other.
const unknown, foreign = attrCount, attrCount + 1

func attrOf(key []byte) attr {
	if len(key) <= len(attrPrefix) || string(key[:len(attrPrefix)]) != attrPrefix {
		return foreign
	}
	for _, known := range attrsByLetter[key[len(attrPrefix)]] {
		if string(key) == attrNames[known] {
			return known
		}
	}
	return unknown
}

// varies must be false for all that a precedent does not read afresh.
func varies(key []byte) bool {
	switch attrOf(key) {
	case attrSeq, attrDigest, attrReceipt, attrMessageID, attrKey, attrValues, attrOffset, attrRevision:
		return true
	case unknown: // this one has few values, which are then hashed once
		return string(key) != contract.AttrComponent
	case foreign:
		return string(key) != jaegerWarnings
	}
	return false
}

func (a *attributes) load(list []export.Attribute) {
	a.present, a.kept, a.others, a.timeAdjusted, a.flaw, a.want = 0, 0, 0, false, "", Want{}
	for i := range list {
		switch name := attrOf(list[i].Key); name {
		case foreign:
			a.timeAdjusted = a.timeAdjusted || string(list[i].Key) == jaegerWarnings && saysAdjusted(list[i].Value)
		case unknown:
			a.others += hashAttribute(&list[i])
		default:
			a.values[name] = &list[i]
			a.present |= 1 << name
		}
	}
}

func saysAdjusted(warnings export.Value) bool {
	for _, warning := range warnings.Items {
		if bytes.Contains(warning.Text, []byte(jaegerAdjusted)) {
			return true
		}
	}
	return bytes.Contains(warnings.Text, []byte(jaegerAdjusted))
}

func (a *attributes) has(name attr) bool { return a.present&(1<<name) != 0 }

func (a *attributes) fault(format string, args ...any) {
	if a.flaw == "" {
		a.flaw = fmt.Sprintf(format, args...)
	}
}

func (a *attributes) miss(loss Loss, attribute string) {
	a.want = cmp.Or(a.want, Want{loss, attribute})
}

// accept keeps an attribute if ok, and else records that it is gone, or not what it should be.
func (a *attributes) accept(name attr, ok bool, should string) bool {
	switch v := a.value(name); {
	case ok:
		a.kept |= 1 << name
	case v.Kind == export.Empty:
		a.miss(Removed, attrNames[name])
	case v.Kind == export.String && beginsJSON(v.Text): // Jaeger and Zipkin keep arrays and ints as text
		a.miss(Cut, attrNames[name])
	default:
		a.fault("has a %s that is not %s", attrNames[name], should)
	}
	return ok
}

// refuse records that a text is wrong, unless it is cut or its absence is on record.
func (a *attributes) refuse(name attr, isCut bool, format string, args ...any) {
	switch {
	case a.kept&(1<<name) == 0:
	case isCut:
		a.miss(Cut, attrNames[name])
	default:
		a.fault(format, args...)
	}
}

var noValue export.Value

func (a *attributes) value(name attr) *export.Value {
	if !a.has(name) {
		return &noValue
	}
	return &a.values[name].Value
}

// text accepts bytes too: the SDK sends a string so when it is not UTF-8.
func (a *attributes) text(name attr) []byte {
	v := a.value(name)
	if !a.accept(name, v.Kind == export.String || v.Kind == export.Bytes, "a string") {
		return nil
	}
	return v.Text
}

func (a *attributes) integer(name attr) int64 {
	v := a.value(name)
	if !a.accept(name, v.Kind == export.Int, "an int") {
		return 0
	}
	return v.Number
}

func (a *attributes) atLeast(name attr, least int64) int64 {
	n := a.integer(name)
	if n < least {
		a.refuse(name, false, "has a %s of %d, which is below %d", attrNames[name], n, least)
		return 0
	}
	return n
}

func (a *attributes) within(name attr, most int64) int64 {
	n := a.atLeast(name, 0)
	if n > most {
		a.refuse(name, false, "has a %s of %d, which is above %d", attrNames[name], n, most)
		return 0
	}
	return n
}

func (a *attributes) hex(name attr) uint64 {
	v := a.value(name)
	n, ok := parseHex(v.Text)
	if a.accept(name, v.Kind == export.String, "a string") && !ok {
		a.refuse(name, beginsHex(v.Text), "has a %s that is not 16 lower-case hex digits", attrNames[name])
		a.kept &^= 1 << name
	}
	return n
}

func (a *attributes) word(name attr, listed []Word) Word {
	text := a.text(name)
	for _, word := range listed {
		if string(text) == string(word) {
			return word
		}
	}
	a.refuse(name, beginsOneOf(text, listed), "has the %s %.40q, which is not one of %v", attrNames[name], text, listed)
	return ""
}

func (a *attributes) array(name attr, of export.Kind, should string) []export.Value {
	v := a.value(name)
	ok := v.Kind == export.Array
	for i := range v.Items {
		ok = ok && v.Items[i].Kind == of
	}
	if !a.accept(name, ok, should) {
		return nil
	}
	return v.Items
}

// hashOfRest hashes the tuple.* attributes that were not kept, in any order.
func (a *attributes) hashOfRest() uint64 {
	sum := a.others
	for rest := a.present &^ a.kept; rest != 0; rest &= rest - 1 {
		sum += hashAttribute(a.values[bits.TrailingZeros64(rest)])
	}
	return sum
}

// isInRest reports whether one of the loaded attributes counts in hashOfRest.
func (a *attributes) isInRest(attribute *export.Attribute) bool {
	name := attrOf(attribute.Key)
	return name == unknown || name < attrCount && a.values[name] == attribute && a.kept&(1<<name) == 0
}

func hashAttribute(attribute *export.Attribute) uint64 {
	return mix(xxhash.Sum64(attribute.Key), hashValue(&attribute.Value))
}

// hashValue goes no deeper than the readers' limit on nesting.
func hashValue(v *export.Value) uint64 {
	hash := mix(xxhash.Sum64(v.Text)+uint64(v.Kind), uint64(v.Number))
	for i := range v.Items {
		hash = mix(hash, hashValue(&v.Items[i]))
	}
	return hash
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f)
	return hi ^ lo
}
