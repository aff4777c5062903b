from contextlib import asynccontextmanager

import pytest

from tests.support.http import http_section
from tests.support.live import live_daemon, server, start_game


@pytest.fixture
def running(folder, nursery):
    """A daemon with these plugins, whose `Plugin` objects are in `live.plugins`."""

    @asynccontextmanager
    async def running(timeout=20, *, game=None, clients=None, **plugins):
        for name, code in plugins.items():
            (folder / f"{name}.py").write_text(code, encoding="utf-8")
        game = game or await start_game(nursery)
        config = f"[plugins]\ntimeout = {timeout}\nload = {[f'{name}.py' for name in plugins]}\n"
        config += http_section(clients) if clients else ""
        async with live_daemon(folder, server(game.url) + config) as live:
            await live.live()
            live.game, live.url = game, f"http://{live.service.addresses.get('http')}"
            live.plugins = {each.plugin.module_name: each.plugin for each in live.service.host.runners}
            yield live

    return running
