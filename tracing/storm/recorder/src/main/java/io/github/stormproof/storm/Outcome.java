package io.github.stormproof.storm;

import java.util.List;
import java.util.Locale;
import org.apache.storm.executor.spout.SpoutExecutor;

/** How a root ends. */
enum Outcome {
    ACKED, FAILED, TIMED_OUT, ABANDONED,
    /** A fail that may be either {@link #FAILED} or {@link #TIMED_OUT}. The contract has no word for it. */
    UNKNOWN;

    final String word = name().toLowerCase(Locale.ROOT);

    /**
     * Storm does not tell a spout why it calls fail, and a root's age cannot tell either. The stack does: the
     * executor is handling the acker's message, or expiring a bucket of pending roots.
     */
    static Outcome ofFailInProgress() {
        String executor = SpoutExecutor.class.getName();
        List<String> calls = StackWalker.getInstance().walk(frames -> frames
                .filter(frame -> frame.getClassName().startsWith(executor))
                .limit(2).map(StackWalker.StackFrame::getMethodName).toList());
        if (calls.size() < 2 || !"failSpoutMsg".equals(calls.get(0))) {
            return UNKNOWN;
        }
        return switch (calls.get(1)) {
            case "expire" -> TIMED_OUT;
            case "tupleActionFn" -> FAILED;
            default -> UNKNOWN;
        };
    }
}
