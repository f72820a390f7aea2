package io.github.stormproof.storm.examples.file;

/** A wrong call or a bad file. Its message is the one line that the user sees. */
public final class Mistake extends RuntimeException {
    public Mistake(String message) {
        super(message);
    }
}
