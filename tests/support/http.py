"""A daemon with two games, and an HTTP client of each kind. A client's token is its name."""

from contextlib import asynccontextmanager

import httpx2

from tests.support.live import live_daemon, server, start_game

CLIENTS = {
    "control": 'access = "control"',
    "read": "",
    "by-server": 'access = "control"\nservers = ["s"]',
    "by-owner": 'access = "control"\nowners = ["Steve"]',
}


def http_section(clients=CLIENTS, more=""):
    sections = (
        f'[[http.clients]]\nname = "{name}"\ntoken = "{name}"\n{rest}\n' for name, rest in clients.items()
    )
    return f'[http]\naddress = "127.0.0.1:0"\n{more}\n' + "".join(sections)


@asynccontextmanager
async def http_daemon(folder, nursery, clients=CLIENTS, more=""):
    """Only the server `secret` has Hidden, who is Alex's."""
    game, secret = await start_game(nursery), await start_game(nursery, seed=2)
    hidden = secret.maids[2]
    hidden.name, secret.world.maids = "Hidden", {hidden.id: hidden}
    games = server(game.url) + server(secret.url, "secret") + more
    async with live_daemon(folder, games + http_section(clients)) as live:
        await live.live()
        await live.live("secret")
        live.game, live.hidden, live.games = game, hidden, games
        live.url = f"http://{live.service.addresses['http']}"
        yield live


def client(live, token, **options):
    headers = options.pop("headers", {}) | ({"Authorization": f"Bearer {token}"} if token else {})
    options = {"verify": False, "timeout": 30} | options  # Loading the system's certificates is slow.
    return httpx2.AsyncClient(base_url=live.url, headers=headers, trust_env=False, **options)
