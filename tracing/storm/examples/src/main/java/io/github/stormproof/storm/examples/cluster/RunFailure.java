package io.github.stormproof.storm.examples.cluster;

/** A run that went wrong through no fault of the call. Its message is the one line that the user sees. */
public final class RunFailure extends RuntimeException {
    public RunFailure(String message) {
        super(message);
    }
}
