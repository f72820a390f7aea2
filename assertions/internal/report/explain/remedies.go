package explain

var (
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
