package io.github.stormproof.storm;

/** Tells storm-kafka-client's types by name, so that nothing loads {@link KafkaSpouts} in a topology without that library. */
final class OptionalKafka {
    private static final ClassValue<Boolean> IS_ID = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isA(type, "org.apache.storm.kafka.spout.KafkaSpoutMessageId");
        }
    };

    private OptionalKafka() {}

    static boolean isSpout(Object spout) {
        return spout != null && isA(spout.getClass(), "org.apache.storm.kafka.spout.KafkaSpout");
    }

    /** Returns null unless the id is a KafkaSpout's, which may also come from a spout that holds one. */
    static Position position(Object messageId) {
        return messageId != null && IS_ID.get(messageId.getClass()) ? KafkaSpouts.position(messageId) : null;
    }

    private static boolean isA(Class<?> type, String name) {
        return type != null && (type.getName().equals(name) || isA(type.getSuperclass(), name));
    }
}
