"""The least that a daemon on trio, websockets and msgpack can do. It checks and renders nothing."""

import json
import socket
import sys
from itertools import count

import msgpack
import trio
from websockets.trio.client import connect

TEXT = "<context>\n" + "- Self health: 20.0 (max 20.0)\n" * 9 + "</context>"


async def main(url, path):
    maids, waiting, ids = {}, {}, count()

    async def answer(request):
        params = request["params"]
        if request["method"] == "context":
            return {"text": TEXT, "fresh": True}
        if request["method"] == "status":
            return {"servers": {"s": {"maids": len(maids)}}}
        waiting[id := str(next(ids))] = slot = [trio.Event(), None]
        await link.send(msgpack.packb({"type": "command", "id": id, **params}))
        await slot[0].wait()
        return {"code": slot[1], "text": "Switched"}

    async def serve(stream):
        buffer = b""
        async for data in stream:
            *lines, buffer = (buffer + data).split(b"\n")
            for request in map(json.loads, lines):
                reply = {"jsonrpc": "2.0", "id": request["id"], "result": await answer(request)}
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
            elif frame["type"] == "snapshot":
                maids.update(frame["maids"])


if __name__ == "__main__":
    trio.run(main, *sys.argv[1:])
