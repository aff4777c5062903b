"""Past each limit, a daemon with a cap on its memory refuses and goes on."""

import resource
from contextlib import suppress

import msgpack
import pytest
import trio

from bridge.base.config.settings import ServerConfig
from bridge.base.errors import LinkError
from bridge.game.transport.dial import dial
from tests.support.live import TOKEN, Lines
from tests.support.process import daemon_process
from tests.support.rig import CATALOG, Script, maid

HEADROOM = 400 * 2**20  # A full frame of empty maps decodes to 300 MB.
MIB = b"x" * 2**20


def frame(type, **fields):
    return msgpack.packb({"type": type, "at": 0, "seq": 2, "tick": 0} | fields)


FRAMES = [
    (lambda: MIB * 5, "too large"),
    (lambda: b"\xdd\xff\xff\xff\xff", "more than 20000 entries"),
    (lambda: b"\xdb\xff\xff\xff\xff", "not msgpack"),
    (lambda: b"\x91" * 4_000_000, "nested too deep"),
    (lambda: b"\xdc\x4e\x20" * 1_000_000, "nested too deep"),
    (lambda: frame("delta", set=[[{}] * 20_000] * 200), "delta.set must be a map"),
    (lambda: frame("delta", add={str(number): maid() for number in range(20_000)}), "more than 20000 maids"),
    (lambda: frame("catalog", **CATALOG | {"tasks": [{"id": "t"}] * 1025}), "more than 1024 tasks"),
]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_past_each_limit(folder):
    async with daemon_process(folder, f'[listen]\naddress = "0"\n[servers.s]\ntoken = "{TOKEN}"') as daemon:
        status = await trio.Path(f"/proc/{daemon.process.pid}/status").read_text()
        cap = int(status.partition("VmData:")[2].split()[0]) * 1024 + HEADROOM
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (cap, cap))
        mod = ServerConfig("mod", f"ws://{(await daemon.ask('status'))['listen']}/s", TOKEN)
        for make, says in FRAMES:
            with suppress(LinkError):
                async with dial(mod) as wire:
                    await Script(wire).sync({"a": maid()})
                    await wire.send(make())
                    await wire.recv()
            await daemon.until(lambda status, says=says: says in str(status["servers"]["s"]["last_error"]))
            assert (await daemon.ask("maid", maid="a"))["values"] == {"hp": "20"}

        lines = Lines(await trio.open_unix_socket(daemon.socket))
        for _ in range(HEADROOM // len(MIB) + 50):
            await lines.stream.send_all(MIB)
        assert (await lines.raw(b""))["error"]["data"]["kind"] == "too_large"
        assert "result" in await lines.raw(b"status") and "Traceback" not in daemon.log
