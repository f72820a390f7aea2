"""A bolt that emits each word of a sentence."""

from multilang import ack, emit, tuples

for sentence in tuples():
    for word in sentence["tuple"][0].split():
        emit(word, anchor=sentence)
    ack(sentence)
