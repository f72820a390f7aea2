"""A sink that writes in batches, and by mistake acks each input before that."""

from pathlib import Path

from multilang import ack, tuples

BATCH = 20

batch: list[int] = []
for message in tuples():
    ack(message)
    batch.append(message["tuple"][1])
    if len(batch) == BATCH:
        with Path("stored.txt").open("a") as store:
            store.writelines(f"{value}\n" for value in batch)
        batch.clear()
