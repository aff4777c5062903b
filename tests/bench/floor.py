"""The least that a daemon on trio, websockets and msgpack can do. It checks and renders nothing."""

import json
import socket
import sqlite3
import sys
from itertools import count

import msgpack
import trio
from websockets.trio.client import connect

TEXT = "<context>\n" + "- Self health: 20.0 (max 20.0)\n" * 9 + "</context>"


async def main(url, path):
    maids, waiting, ids = {}, {}, count()
    readers = []
    store = sqlite3.connect("floor.db", check_same_thread=False)
    store.executescript(
        "PRAGMA synchronous = EXTRA; CREATE TABLE journal (id INTEGER PRIMARY KEY, entry TEXT)"
    )

    def write(entry):
        with store:
            store.execute("INSERT INTO journal (entry) VALUES (?)", (entry,))

    async def answer(request, stream):
        params = request["params"]
        if request["method"] == "context":
            return {"text": TEXT, "fresh": True}
        if request["method"] == "status":
            return {"servers": {"s": {"maids": len(maids)}}}
        if request["method"] == "tail":
            readers.append(stream)
            return {"streaming": True}
        waiting[id := str(next(ids))] = slot = [trio.Event(), None]
        await link.send(msgpack.packb({"type": "command", "id": id, **params}))
        await slot[0].wait()
        return {"code": slot[1], "text": "Switched"}

    async def serve(stream):
        buffer = b""
        async for data in stream:
            *lines, buffer = (buffer + data).split(b"\n")
            for request in map(json.loads, lines):
                reply = {"jsonrpc": "2.0", "id": request["id"], "result": await answer(request, stream)}
                await stream.send_all(json.dumps(reply).encode() + b"\n")

    sock = trio.socket.socket(socket.AF_UNIX)
    await sock.bind(path)
    sock.listen()
    options = {"compression": None, "max_size": None, "proxy": None, "ping_interval": None}
    async with connect(url, subprotocols=["maidlink.v1"], **options) as link, trio.open_nursery() as nursery:
        nursery.start_soon(trio.serve_listeners, serve, [trio.SocketListener(sock)])
        async for data in link:
            frame = msgpack.unpackb(data)
            if frame["type"] == "delta":
                for uuid, values in frame["set"].items():
                    maids[uuid]["values"].update(values)
            elif frame["type"] == "result":
                slot = waiting.pop(frame["id"])
                slot[1] = frame["code"]
                slot[0].set()
            elif frame["type"] == "event":
                await trio.to_thread.run_sync(
                    write, entry := json.dumps({"method": "entry", "params": frame})
                )
                for reader in readers:
                    await reader.send_all(entry.encode() + b"\n")
                await link.send(msgpack.packb({"type": "ack", "n": frame["n"]}))
            elif frame["type"] == "snapshot":
                maids.update(frame["maids"])


if __name__ == "__main__":
    trio.run(main, *sys.argv[1:])
