"""A blocking client of the debug socket. It imports little, so that the CLI starts fast."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar, cast

from bridge.base import methods
from bridge.base.errors import MaidlinkError, NoAnswer, NoDaemon, TooLarge
from bridge.base.methods import MAX_REQUEST_BYTES, MAX_TIMEOUT, METHODS
from bridge.base.methods.declare import Method, Stream
from bridge.base.system import paths
from bridge.base.system.connect import connect_to_daemon
from protocol.codes import Code

PATIENCE = 10.0

R = TypeVar("R")


class DaemonError(MaidlinkError):
    """The daemon's own refusal, with its `data`."""


class Client:
    """One connection. With no path: the user's runtime folder, then the system service's."""

    def __init__(self, path: str | None = None, patience: float | None = None) -> None:
        self._patience, tried = patience or PATIENCE, []
        for place in [path] if path else paths.sockets_to_try():
            try:
                self._socket = connect_to_daemon(place, self._patience)
            except OSError as error:
                usual = isinstance(error, FileNotFoundError | ConnectionRefusedError)
                tried.append(place if usual else f"{place} ({error.strerror or error})")
            else:
                self._lines = self._socket.makefile("rb")
                return
        raise NoDaemon(
            f"no daemon is running: looked for its socket at {' and '.join(tried)}. "
            "Start it with: maidlink start (请先运行 maidlink start)"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc: object) -> None:
        self._lines.close()
        self._socket.close()

    def ask(self, method: str, /, **params: object) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        line = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        if len(line) > MAX_REQUEST_BYTES:
            raise TooLarge("the request is larger than 1 MiB")
        waits = method in METHODS and METHODS[method].waits
        self._socket.settimeout(self._patience + (MAX_TIMEOUT if waits else 0))
        with suppress(OSError):  # The daemon may have said why before it closed.
            self._socket.sendall(line + b"\n")
        reply = self._read()
        if "error" in reply:
            raise DaemonError(reply["error"]["message"], **reply["error"]["data"])
        return reply["result"]

    def perform(self, request: Method[R]) -> R:
        """As `ask`, with types. A lost answer to a command is UNKNOWN, since the game may have acted."""
        result: Any
        try:
            result = self.ask(request.name, **vars(request))
        except NoAnswer as error:
            if not request.commands:
                raise
            text = f"The outcome is unknown: {error}. Check her state before you claim anything."
            result = {"code": Code.UNKNOWN, "text": text}
            if request.result_type() in (methods.CallManyResult, methods.Confirmed):
                result["results"] = []
            if request.result_type() in (methods.ModelAnswer, methods.ChatReply):
                result = {"text": f"{Code.UNKNOWN}: {text}", "failed": True}
        return cast(R, result)

    def follow(self, request: Stream[R]) -> Iterator[R]:
        self.ask(request.name, **vars(request))
        return self.events()

    def events(self) -> Iterator[Any]:
        """The notifications that follow the request for a stream."""
        self._socket.settimeout(None)
        while True:
            yield self._read()["params"]

    def _read(self) -> Any:
        try:
            line = self._lines.readline()
            if not line.endswith(b"\n"):
                raise NoAnswer("the daemon closed the connection")
            reply = json.loads(line)
        except OSError as error:
            raise NoAnswer(f"the daemon did not answer ({error.strerror or error})") from None
        except ValueError:
            reply = None
        if not isinstance(reply, dict) or reply.get("jsonrpc") != "2.0":
            raise NoAnswer("what listens on that socket is not maidlink")
        return reply
