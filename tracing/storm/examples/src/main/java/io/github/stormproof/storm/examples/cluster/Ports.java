package io.github.stormproof.storm.examples.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback address. */
final class Ports {
    // Below the range of outgoing connections, one of which could take a port before its worker starts.
    private static final int FIRST = 10_000;
    private static final int LIMIT = 32_000;

    private Ports() {}

    static List<Integer> free(int count) {
        return ThreadLocalRandom.current().ints(FIRST, LIMIT).distinct().filter(Ports::isFree).limit(count).boxed().toList();
    }

    static boolean isListening(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
