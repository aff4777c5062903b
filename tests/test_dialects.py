import pytest
import trio

from bridge.app.check.endpoint import CHECKS
from bridge.base.config import parsers
from bridge.base.config.address import Address
from bridge.base.config.settings import ServerConfig, dialect_of
from bridge.base.dialects import DIALECTS
from bridge.base.errors import NotListening
from bridge.game.link.link import SESSIONS
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.game.transport.dial import dial
from bridge.sim.demo.tour import STALLS
from bridge.sim.network import SERVERS


def test_every_layer_has_code_for_every_dialect():
    assert SESSIONS.keys() == CHECKS.keys() == STALLS.keys() == SERVERS.keys() == DIALECTS.keys()


@pytest.mark.parametrize(
    ("typed", "url", "dialect"),
    [
        ("ws://host/mc/maidbridge", "ws://host/mc/maidbridge", "maidbridge"),
        ("wss://host/MC/MaidBridge/?key=1", "wss://host/MC/maidbridge?key=1", "maidbridge"),
        ("ws://host/not-maidbridge", "ws://host/not-maidbridge", "native"),
        ("ws://host/maidbridge/maidlink", "ws://host/maidbridge/maidlink", "native"),
    ],
)
def test_a_reverse_proxys_prefix_does_not_hide_the_dialect(typed, url, dialect):
    assert (parsers.url(typed), dialect_of(url)) == (url, dialect)


@pytest.mark.parametrize(("status", "says"), [(502, "nothing does behind it"), (None, "connection refused")])
async def test_a_game_that_is_off_is_told_from_a_wrong_url(nursery, status, says):
    async def proxy(stream):
        await stream.receive_some()
        await stream.send_all(b"HTTP/1.1 %d Bad Gateway\r\nContent-Length: 0\r\n\r\n" % status)

    listeners = await open_listeners(Address("127.0.0.1", 0))
    url = f"ws://{bound_address(listeners)}/mc/maidbridge"
    if status:
        nursery.start_soon(trio.serve_listeners, proxy, listeners)
    else:
        await listeners[0].aclose()
    with pytest.raises(NotListening, match=f"{says}.*/maidbridge ws restart"):
        async with dial(ServerConfig("s", url, dialect=dialect_of(url))):
            pass
