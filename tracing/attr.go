package tracing

import (
	"strings"

	"github.com/stormproof/stormproof/internal/contract"
)

// attr is an attribute. Its key's type says which field holds the value.
type attr struct {
	key     key
	text    string // valid UTF-8
	number  int64
	numbers []int
}

type valueType uint8

const (
	textValue valueType = iota
	numberValue
	numbersValue
	hexValue   // the number, as a string of 16 hex digits
	textsValue // the text, as an array of the parts that each end in endOfText
)

// key indexes keys. Were it a pointer, the SDK's keeping of its name would move
// the rest of the event to the heap.
type key uint8

const (
	noKey key = iota
	keyAnchors
	keyAssignment
	keyAttempt
	keyCause
	keyComponent
	keyContract
	keyCount
	keyDigest
	keyEpoch
	keyJoined
	keyKey
	keyLacks
	keyLastSeq
	keyLife
	keyMessageID
	keyOffset
	keyOp
	keyOutcome
	keyPartition
	keyPeers
	keyProcess
	keyReason
	keyReceipt
	keyRevision
	keySeq
	keyStream
	keyTargets
	keyTask
	keyTopology
	keyTransport
	keyValues
	keyWorker

	keySystem
	keyGroup
	keyDestination
	keyDestinationPartition
	keyOperationName
	keyOperationType
	keyKafkaOffset
	keyBatchCount
)

var keys = [...]keyInfo{
	keyAnchors:    newKey(contract.AttrAnchors, numberValue),
	keyAssignment: newKey(contract.AttrAssignment, textValue),
	keyAttempt:    newKey(contract.AttrAttempt, numberValue),
	keyCause:      newKey(contract.AttrCause, textValue),
	keyComponent:  newKey(contract.AttrComponent, textValue),
	keyContract:   newKey(contract.AttrContract, numberValue),
	keyDigest:     newKey(contract.AttrDigest, hexValue),
	keyEpoch:      newKey(contract.AttrEpoch, numberValue),
	keyJoined:     newKey(contract.AttrJoined, textValue),
	keyKey:        newKey(contract.AttrKey, textValue),
	keyLacks:      newKey(contract.AttrLacks, textsValue),
	keyLastSeq:    newKey(contract.AttrLastSeq, numberValue),
	keyMessageID:  newKey(contract.AttrMessageID, textValue),
	keyOp:         newKey(contract.AttrOp, textValue),
	keyOutcome:    newKey(contract.AttrOutcome, textValue),
	keyPeers:      newKey(contract.AttrPeers, textsValue),
	keyProcess:    newKey(contract.AttrProcess, textValue),
	keyReason:     newKey(contract.AttrReason, textValue),
	keyReceipt:    newKey(contract.AttrReceipt, hexValue),
	keySeq:        newKey(contract.AttrSeq, numberValue),
	keyStream:     newKey(contract.AttrStream, textValue),
	keyTargets:    newKey(contract.AttrTargets, numbersValue),
	keyTask:       newKey(contract.AttrTask, numberValue),
	keyTopology:   newKey(contract.AttrTopology, textValue),
	keyTransport:  newKey(contract.AttrTransport, textValue),
	keyValues:     newKey(contract.AttrValues, textValue),
	keyWorker:     newKey(contract.AttrWorker, textValue),
	keyCount:      newKey(contract.AttrCount, numberValue),
	keyOffset:     newKey(contract.AttrOffset, numberValue),
	keyPartition:  newKey(contract.AttrPartition, textValue),
	keyLife:       newKey(contract.AttrLife, numberValue),
	keyRevision:   newKey(contract.AttrRevision, numberValue),

	// OpenTelemetry's messaging conventions, which are for people.
	keySystem:               newKey("messaging.system", textValue),
	keyGroup:                newKey("messaging.consumer.group.name", textValue),
	keyDestination:          newKey("messaging.destination.name", textValue),
	keyDestinationPartition: newKey("messaging.destination.partition.id", textValue),
	keyOperationName:        newKey("messaging.operation.name", textValue),
	keyOperationType:        newKey("messaging.operation.type", textValue),
	keyKafkaOffset:          newKey("messaging.kafka.offset", numberValue),
	keyBatchCount:           newKey("messaging.batch.message_count", numberValue),
}

// Values of keyTransport.
const (
	transportLocal = "local"
	transportTCP   = "tcp"
)

// longestReason keeps a span far within what the verifier reads and a Collector takes.
const longestReason = 1 << 20

func reasonAttr(reason string) attr {
	return attr{key: keyReason, text: readable(reason[:min(len(reason), longestReason)])}
}

// endOfText is in no valid UTF-8. A list of strings travels as one, since a
// field for it would make every span's attributes larger.
const endOfText = "\xff"

// withTexts appends an array of strings to attrs, unless it is empty.
func withTexts[T ~string](attrs []attr, k key, list []T) []attr {
	if len(list) == 0 {
		return attrs
	}
	var joined strings.Builder
	for _, text := range list {
		joined.WriteString(readable(string(text)) + endOfText)
	}
	return append(attrs, attr{key: k, text: joined.String()})
}

// texts splits a copy of joined, which keeps every event's attributes off the heap.
func texts(joined string) []string {
	return strings.Split(strings.Clone(strings.TrimSuffix(joined, endOfText)), endOfText)
}
