package io.github.stormproof.storm;

/** Names a recorded span. Its end is in nanoseconds since 1970. */
record Span(long traceHigh, long traceLow, long id, long end) {}
