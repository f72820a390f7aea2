package io.github.stormproof.storm;

/** Where a record is in Kafka. */
record Position(String partition, long offset) {
    static String partitionName(String topic, int number) {
        return topic + "/" + number;
    }

    /** Is the same for every attempt at the record, in every worker. */
    String messageId() {
        return partition + "@" + offset;
    }
}
