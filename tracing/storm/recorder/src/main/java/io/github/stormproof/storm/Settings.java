package io.github.stormproof.storm;

import java.io.Serializable;
import java.util.Map;

/** The user's choices, which travel to the workers inside the topology. */
record Settings(String folder, boolean values, boolean reaping, Map<String, String> promises) implements Serializable {}
