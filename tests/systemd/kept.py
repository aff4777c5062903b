"""Prints the bindings and maids that the service has, in a form that an upgrade must leave as it is."""

import json
import socket

with socket.socket(socket.AF_UNIX) as connection:
    connection.connect("/run/maidlink/debug.sock")
    replies = connection.makefile("rb")

    def ask(method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        connection.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(replies.readline())["result"]

    for each in ask("bindings"):
        print("binding", each["chat"], each["name"], each["access"], sorted(m["id"] for m in each["maids"]))
    for id in sorted(each["id"] for each in ask("maids")):
        maid = ask("maid", maid=id)
        # A maid who was present at a stop is "unseen" until her game is heard again.
        state = maid.get("left_reason") or "unseen"
        print("maid", maid["name"], state, id, maid["owner"], sorted(maid["values"].items()))
