package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Command lines for multilang components. */
final class Commands {
    private Commands() {}

    /** Storm can start a child only in a folder of its own, so a shell changes to the topology file's. */
    static String[] inFolder(Path folder, Component component) {
        return Stream.concat(Stream.of("sh", "-c", "cd \"$0\" && exec \"$@\"", folder.toString()),
                component.setting().at("command").texts().stream()).toArray(String[]::new);
    }
}
