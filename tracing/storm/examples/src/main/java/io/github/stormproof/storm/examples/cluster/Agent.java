package io.github.stormproof.storm.examples.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** Runs first in the daemons' JVM and in every worker's. It keeps them on loopback, and ends them with the launcher. */
public final class Agent {
    private Agent() {}

    /** The argument names a file that the launcher keeps locked for as long as it lives. */
    public static void premain(String lifeline, Instrumentation instrumentation) throws ReflectiveOperationException {
        replaceWildcardAddress(instrumentation);
        Thread watcher = new Thread(() -> haltOnceUnlocked(Path.of(lifeline)), "launcher-watcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Storm has no setting for the address that it binds, and an open Nimbus runs anybody's code. */
    private static void replaceWildcardAddress(Instrumentation instrumentation) throws ReflectiveOperationException {
        instrumentation.redefineModule(InetAddress.class.getModule(), Set.of(), Map.of(),
                Map.of("java.net", Set.of(Agent.class.getModule())), Set.of(), Map.of());
        Field implementation = InetAddress.class.getDeclaredField("impl");
        implementation.setAccessible(true);
        Object addresses = implementation.get(null);
        Field wildcard = addresses.getClass().getDeclaredField("anyLocalAddress");
        wildcard.setAccessible(true);
        wildcard.set(addresses, InetAddress.getLoopbackAddress());
        if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
            throw new IllegalStateException("this JDK cannot be kept to the loopback address");
        }
    }

    /** A lock, unlike a pid, is neither reused nor kept by a zombie. */
    private static void haltOnceUnlocked(Path lifeline) {
        try (FileChannel file = FileChannel.open(lifeline)) {
            file.lock(0, Long.MAX_VALUE, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Runtime.getRuntime().halt(1);
        }
    }
}
