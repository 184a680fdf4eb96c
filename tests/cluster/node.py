"""A scheduler or a worker on loopback: `node.py HIDDEN_FOLDER [SCHEDULER]` prints its address.

It can read nothing under the hidden folder, as if that were another machine's disk.
"""

import asyncio
import gc
import sys

from distributed import Scheduler, Worker

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def confine(event, arguments):
    if event in ("open", "os.listdir") and str(arguments[0]).startswith(sys.argv[1]):
        raise FileNotFoundError(arguments[0])
    if event in ("socket.bind", "socket.connect") and arguments[1][0] != "127.0.0.1":
        raise SystemExit(f"{event} to {arguments[1]}")


async def serve():
    if len(sys.argv) > 2:
        node = Worker(sys.argv[2], nthreads=1, memory_limit=0, **LOOPBACK)
    else:
        node = Scheduler(port=0, **LOOPBACK)
    async with node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as in conftest.py
    sys.addaudithook(confine)
    asyncio.run(serve())
