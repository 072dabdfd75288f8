"""Loaded into a clean environment, it ends any process that reaches beyond this machine."""

import os
import sys


def refuse(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        print(f"It tried to reach {host}.", file=sys.stderr, flush=True)
        os._exit(9)


sys.addaudithook(refuse)
