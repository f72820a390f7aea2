package export

import "fmt"

// docs/exports.md states these limits.
const (
	// maxRecord bounds what is held at once: a protobuf batch, or a piece of JSON.
	maxRecord = 128 << 20
	// maxJSONValues bounds a piece of JSON that is dense, since each value costs memory.
	maxJSONValues = 8 << 20
	maxJSONDepth  = 300
	// maxNesting bounds the depth of an attribute's arrays and maps. Deeper values read as Empty.
	maxNesting = 32
	// maxElements bounds each list in a protobuf span: attributes, links, events and array items.
	maxElements = 1 << 22

	maxLayers     = 4
	maxZstdWindow = 128 << 20
	// A file may unpack to freeExpansion bytes, and maxExpansion more for each of its own.
	freeExpansion = 256 << 20
	maxExpansion  = 500
	// A worker's spans may hold large values that repeat, so in its compressed records each counts as at most spanCharge bytes.
	spanCharge = 1 << 10

	// maxEmpties bounds the records in a row that hold nothing, and maxPadding the blank bytes in a row of what may never end.
	maxEmpties = 100_000
	maxPadding = 64 << 20
)

var (
	errRecordSize = fmt.Errorf("it does not end within the limit of %d MiB", maxRecord>>20)
	errJSONValues = fmt.Errorf("its JSON is over the limit of %d values", maxJSONValues)
	errJSONDepth  = fmt.Errorf("its JSON is nested over the limit of %d levels", maxJSONDepth)
	errElements   = fmt.Errorf("a span is over the limit of %d attributes, links, events or array items", maxElements)
	errEmpties    = fmt.Errorf("it follows %d records without a span, which is the limit", maxEmpties)
	errPadding    = fmt.Errorf("it goes on with over %d MiB of zeros or blanks, which is the limit", maxPadding>>20)
	errLayers     = fmt.Errorf("it is packed in more than %d layers, which is the limit", maxLayers)
	errExpansion  = fmt.Errorf("it unpacks to over %d times its size, which is the limit; unpack it first", maxExpansion)
)
