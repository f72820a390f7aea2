package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig.ProcessingGuarantee;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class OptionalKafkaTest {
    /** Goes through each place that asks whether something is Kafka's. */
    public static final class WithoutKafka implements Supplier<Object> {
        @Override
        public Object get() {
            TopologyBuilder builder = new TopologyBuilder();
            builder.setSpout("words", new TestWordSpout());
            Recording.to(Path.of("unused")).wrap(builder.createTopology());
            return OptionalKafka.position("an id");
        }
    }

    @Test
    void aTopologyNeedsNoKafka() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!Path.of(entry).getFileName().toString().contains("kafka")) {
                path.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            assertThrows(ClassNotFoundException.class, () -> loader.loadClass(KafkaSpout.class.getName()));
            for (Class<?> type : List.of(RecordedSpout.class, SpoutTask.class)) {
                Class.forName(type.getName(), true, loader);
            }
            assertEquals(null, ((Supplier<?>) loader.loadClass(WithoutKafka.class.getName()).getConstructor().newInstance()).get());
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @Test
    void aKafkaSpoutMakesItsOwnPromises() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setSpout("orders", new KafkaSpout<>(KafkaRig.config().build()));
        builder.setSpout("clicks", new KafkaSpout<>(KafkaRig.config().setProcessingGuarantee(ProcessingGuarantee.NO_GUARANTEE).build()));
        byte[] hook = Utils.toByteArray(Recording.to(Path.of("unused")).wrap(builder.createTopology()).get_worker_hooks().get(0));
        Settings settings = (Settings) Privates.get(WorkerHook.class, "settings", Utils.javaDeserialize(hook, WorkerHook.class));
        assertEquals(Map.of("orders", "durable", "clicks", "unique_ids"), settings.promises());
    }
}
