"""A bolt that emits each word with how often this task has seen it."""

from collections import Counter

from multilang import ack, emit, tuples

counts: Counter[str] = Counter()
for message in tuples():
    word = message["tuple"][0]
    counts[word] += 1
    emit(word, counts[word], anchor=message)
    ack(message)
