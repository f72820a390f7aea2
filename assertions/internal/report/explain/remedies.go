package explain

import "github.com/stormproof/stormproof/assertions/internal/evidence"

var attributesLost = map[evidence.Loss]Hint{
	evidence.Removed: {
		"Probably a processor in the Collector (attributes, redaction, transform) removed WHAT. The recorder may also have left it out.",
		"Let every tuple.* attribute and service.instance.id through, or verify the workers' own journals.",
	},
	evidence.Cut: {
		"Probably a limit on the length of values, in the SDK, the Collector or the trace store, cut WHAT short.",
		"Lift the limit (OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, truncate_all), or verify the workers' own journals.",
	},
	evidence.Dropped: {
		"Spans say in droppedAttributesCount that a limit on the number of attributes took some, which may include WHAT.",
		"Raise the limit (OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT), or verify the workers' own journals.",
	},
}

var (
	filesBlank = Hint{
		"A file that is empty or zeroed was probably not yet on disk when its machine stopped, or was copied badly, or its writer never got a span.",
		"Copy it again or repeat its run. If it is no evidence, remove it.",
	}
	journalBlank = Hint{
		"The journal of WHO is empty or zeroed, in whole or in part, so it was probably not yet on disk when its machine stopped, or was copied badly.",
		"Copy it again, or repeat the run.",
	}
	rotatedDeleted = Hint{
		"One file of the rotated journal of WHO was probably deleted, or not given.",
		"Give verify every file of the journal, by naming their folder, and keep them all until the run is judged.",
	}
	sharedRotatedDeleted = Hint{
		"A stretch of spans is missing, so one file of the rotated set was probably deleted, or not given. If it is the last stretch, the run may still be going.",
		"Give verify every file of the set. The Collector's file exporter deletes the oldest beyond max_backups and max_days.",
	}
	oldestGone = Hint{
		"The oldest spans are missing, the starts among them. Probably Jaeger evicted them or a search in it reached its limit, or the oldest rotated file was deleted.",
		"Verify the workers' own journals, or give Jaeger room for the whole run (max_traces) and fetch it with verify --jaeger URL.",
	}
	idShared = Hint{
		"Probably several runs were given one id. A pipeline may also have removed tuple.peers, by which processes name each other.",
		"Verify each run's files on their own, and give each run an id of its own.",
	}
	journalLeftOut = Hint{
		"The journal of a worker that died or was moved was probably left out.",
		"Gather the journals of every machine that ever ran a worker.",
	}
	sampled = Hint{
		"Whole traces are missing all through the run, so a sampler probably kept only some.",
		"Record every span (OTEL_TRACES_SAMPLER=always_on, and no sampling in the Collector), or verify the workers' own journals.",
	}
	batcherDrops = Hint{
		"Spans are missing from within traces, so probably a batching exporter or a Collector dropped them when its queue was full.",
		"Verify the workers' own journals, or make the batcher block or enlarge its queue (OTEL_BSP_MAX_QUEUE_SIZE).",
	}
	searchLimit = Hint{
		"Whole traces are missing, as when a search in Jaeger reaches its limit, which it does without a sign. That is the likely cause; sampling is another.",
		"Fetch the whole run with verify --jaeger URL, or verify the workers' own journals.",
	}
	oneTrace = Hint{
		"This is a single trace, probably downloaded from a trace viewer. A proof needs every span of the run.",
		"Give verify the run's folder or the Collector's file, or fetch the run with verify --jaeger URL.",
	}
	fileMissing = Hint{
		"The spans of WHO are probably in a file that was not given.",
		"Name the files of all workers, or a folder that holds them, in one call.",
	}
	fileCut = Hint{
		"The file of WHO was probably cut short, or its last spans were never shipped: it had more when the worker was found dead.",
		"Verify the original journal, or copy it again.",
	}
	fileCutOrCrash = Hint{
		"The others ended the run as if WHO were alive, so its file was probably cut short, or its exporter was not flushed at exit. It may also have crashed.",
		"Copy the file again once the worker has exited. Only if it did crash, and this is all that it wrote, add --crashed NAME.",
	}
	crashUnseen = Hint{
		"The others went on without WHO, so it probably crashed, with no launcher there to record how far its journal went.",
		"If it did, and the export has all that it wrote, add --crashed NAME.",
	}
	stillGoing = Hint{
		"No stop is recorded for WHO and nobody saw the run end, so the run is probably still going, or was killed as a whole.",
		"Let the run finish, or end it with one Ctrl-C so that it drains, and verify again.",
	}
	endUnseen = Hint{
		"Every worker here left or died before the end, so the run is probably still going on others, or their files were not given.",
		"Verify again when the run has ended, with the files of all its workers.",
	}
	linksCut = Hint{
		"The tracing SDK of WHO probably cut the links of an emit with many anchors.",
		"Raise OTEL_SPAN_LINK_COUNT_LIMIT above the widest join, and run again.",
	}
	idsClash = Hint{
		"Spans of WHO clash, so probably two processes had the same service.instance.id, or two runs the same tuple.run.",
		"Give each start of a worker, and each run, an id of its own.",
	}
	neverAssigned = Hint{
		"The run probably ended before its tasks were assigned to workers.",
		"See in the workers' logs why it ended, and run again.",
	}
	nothingHappened = Hint{
		"The spouts probably had nothing to emit, or the run ended first, or no bolt subscribes to their streams.",
		"Check the spouts' input and the bolts' subscriptions, and let the run go on for longer.",
	}
	// TimesAdjusted is for a check that lacks a time.
	TimesAdjusted = Hint{
		"A check needs times that are absent or were rewritten, probably by Jaeger's clock skew adjustment.",
		"Ask Jaeger for raw traces (raw=true), or verify the workers' own journals.",
	}
	// DiedWithCrash is for a check that lacks a span which a crashed process could have recorded.
	DiedWithCrash = Hint{
		"A span that would decide this was probably about to be written when a worker crashed. The engine may also have lost a tuple.",
		"Run again. If the same rule is undecided time after time, look for the fault in a run without a crash.",
	}
)
