"""A spout that emits each sentence once, and again whenever it fails."""

from multilang import commands, emit

SENTENCES = [
    "acked means done",
    "every subscriber gets every tuple",
    "hotovo znamená hotovo",
]

unsent = list(range(len(SENTENCES)))
for command in commands():
    if command["command"] == "next" and unsent:
        number = unsent.pop(0)
        emit(SENTENCES[number], message_id=number)
    elif command["command"] == "fail":
        emit(SENTENCES[command["id"]], message_id=command["id"])
