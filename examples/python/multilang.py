"""As much of Storm's multilang protocol as the examples need.

Real components would use pystorm, streamparse or Storm's own module. This one
lets the examples run with nothing installed.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def _read() -> Message:
    lines: list[bytes] = []
    while (line := sys.stdin.buffer.readline()) != b"end\n":
        if not line:
            sys.exit(0)
        lines.append(line)
    message: Message = json.loads(b"".join(lines))
    return message


def _write(message: Message) -> None:
    sys.stdout.write(json.dumps(message) + "\nend\n")
    sys.stdout.flush()


def _shake_hands() -> None:
    Path(_read()["pidDir"], str(os.getpid())).touch()
    _write({"pid": os.getpid()})


def commands() -> Iterator[Message]:
    """Yield a spout's commands, and end each turn."""
    _shake_hands()
    while True:
        yield _read()
        _write({"command": "sync"})


def tuples() -> Iterator[Message]:
    """Yield a bolt's inputs, and answer heartbeats."""
    _shake_hands()
    while True:
        if (message := _read())["stream"] == "__heartbeat":
            _write({"command": "sync"})
        else:
            yield message


def emit(*values: object, message_id: object = None, anchor: Message | None = None) -> None:
    """Emit on the default stream."""
    anchors = [anchor["id"]] if anchor else []
    _write({"command": "emit", "tuple": values, "id": message_id, "anchors": anchors, "need_task_ids": False})


def ack(message: Message) -> None:
    """Say that a bolt has finished with an input."""
    _write({"command": "ack", "id": message["id"]})
