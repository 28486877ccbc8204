"""Work that misbehaves. It has a module of its own, since each worker imports it."""

import os
import time


def echo_or_fail(rows):
    if "crash" in rows:
        os._exit(1)
    if "hang" in rows:
        time.sleep(600)
    if "bug" in rows:
        raise KeyError
    print("Chatter on stdout must not reach the pipe.")
    return [["ok", row] for row in rows]


def slow_echo(rows):
    time.sleep(0.1)
    return [["ok", row] for row in rows]
