"""`python serve_forked.py FOLDER PORT` forks a service for each line of input, and prints its id.

Its libraries are loaded once, so that a hundred kills do not wait for a hundred imports.
"""

import os
import sys
from pathlib import Path

import apprise

from hearthbeat.service.store.database import Store
from hearthbeat.service.watching import backlog
from hearthbeat.service.web.server import serve

backlog.PAUSE_US = 0  # no life here lasts that long
apprise.Apprise().add("json://127.0.0.1")
for _ in sys.stdin:
    if child := os.fork():
        os.waitpid(child, 0)
        continue
    print(os.getpid(), flush=True)
    serve(Store(Path(sys.argv[1])), "127.0.0.1", int(sys.argv[2]), None, lambda _: None)
