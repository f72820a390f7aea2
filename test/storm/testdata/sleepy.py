"""A spout that blocks for longer than the timeout before each new message, and replays at once."""

import time

from multilang import commands, emit

unsent = [1, 2]
for command in commands():
    if command["command"] == "fail":
        emit(command["id"], message_id=command["id"])
    elif command["command"] == "next" and unsent:
        time.sleep(2.5)
        emit(unsent[0], message_id=unsent.pop(0))
