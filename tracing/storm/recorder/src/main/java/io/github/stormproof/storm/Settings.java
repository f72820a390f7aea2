package io.github.stormproof.storm;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The user's choices, which travel to the workers inside the topology. */
record Settings(String folder, boolean values, boolean reaping, Map<String, String> promises, Set<String> stateful) implements Serializable {
    /** The flag is "unique_ids" or "durable", which includes it. */
    Settings promising(String flag, String... spouts) {
        Map<String, String> all = new TreeMap<>(promises);
        for (String spout : spouts) {
            all.merge(spout, flag, (one, other) -> one.equals(other) ? one : "durable");
        }
        return new Settings(folder, values, reaping, all, stateful);
    }

    Settings withStateful(String... bolts) {
        Set<String> all = new TreeSet<>(stateful);
        all.addAll(List.of(bolts));
        return new Settings(folder, values, reaping, promises, all);
    }
}
