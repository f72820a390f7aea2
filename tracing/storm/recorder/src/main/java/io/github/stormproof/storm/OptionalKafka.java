package io.github.stormproof.storm;

/** Tells storm-kafka-client's types by name, so that nothing loads {@link KafkaSpouts} in a topology without that library. */
final class OptionalKafka {
    private OptionalKafka() {}

    static boolean isSpout(Object spout) {
        return isA(spout, "org.apache.storm.kafka.spout.KafkaSpout");
    }

    /** Returns null unless the id is a KafkaSpout's, which may also come from a spout that holds one. */
    static Position position(Object messageId) {
        return isA(messageId, "org.apache.storm.kafka.spout.KafkaSpoutMessageId") ? KafkaSpouts.position(messageId) : null;
    }

    private static boolean isA(Object object, String name) {
        Class<?> type = object == null ? null : object.getClass();
        while (type != null && !type.getName().equals(name)) {
            type = type.getSuperclass();
        }
        return type != null;
    }
}
