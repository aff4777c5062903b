"""The client in the bots' plugins, against a scripted daemon. Their own suites use the real one."""

import asyncio
import json
import ssl
import threading
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from bridge.bots import client
from bridge.bots.client import Client, Problem, Settings, inert

TOKEN = "a-secret-token"
HANG_UP = None


def refusal(status, kind):
    return status, {"error": {"message": f"it is {kind}", "data": {"kind": kind}}}


@contextmanager
def daemon(answers, certificate=None):
    """`answers` has each route's list of (status, body), whose last stays. Gives the address and a log."""
    asked, answers = [], {"bot": [(200, {})]} | answers

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            route, body = (
                self.path.removeprefix("/v1/").partition("?")[0],
                self.rfile.read(int(self.headers["Content-Length"] or 0)),
            )
            asked.append((route, json.loads(body) if body else {"path": self.path}))
            if answer := answers[route].pop(0) if answers[route][1:] else answers[route][0]:
                self.send_response(answer[0])
                self.end_headers()
                self.wfile.write(
                    (answer[1] if isinstance(answer[1], str) else json.dumps(answer[1])).encode()
                )

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


class Bot:
    def __init__(self, url, deliver=None, **settings):
        self.given, self.deliver, self.warn = Settings(url, TOKEN, language="en", **settings), deliver, print

    def settings(self):
        return self.given

    async def load(self, key):
        return "{}" if key == "pairs" else None


def typed(bot):
    return asyncio.run(Client(bot).chat_command("c", "status"))


@pytest.mark.parametrize(
    ("answers", "reply"),
    [
        ({"chats/c/command": [(200, {"text": "@all"})]}, "＠all"),
        ({"chats/c/command": [HANG_UP]}, "may have run"),
        ({"chats/c/command": [refusal(500, "internal")]}, "may have run"),
        ({"bot": [HANG_UP]}, "cannot be reached"),
        ({"bot": [refusal(401, "unauthorized")]}, "refused the token"),
        ({"bot": [refusal(404, "not_found")]}, "older than this plugin"),
        ({"bot": [refusal(400, "invalid")]}, "it is invalid"),
    ],
)
def test_a_command_gets_a_true_reply(answers, reply):
    with daemon(answers) as (address, _):
        assert reply in typed(Bot(address))


def test_no_traceback_shows_the_token():
    with daemon({"bot": [HANG_UP]}) as (address, _), pytest.raises(Problem) as raised:
        asyncio.run(Client(Bot(address)).ask("GET", "status"))
    ours = raised.value.with_traceback(raised.tb.tb_next)
    assert TOKEN not in "".join(
        traceback.TracebackException.from_exception(ours, capture_locals=True).format()
    )


@pytest.mark.parametrize("line_break", ["\n", "\r\n", " ", ""])
def test_only_the_given_certificate_is_trusted_under_any_name(line_break):
    ours, another = trustme.CA(), trustme.CA()
    pem = ours.cert_pem.bytes().decode().replace("\n", line_break)
    answers = {"chats/c/command": [(200, {"text": "fine"})]}
    with daemon(answers, ours.issue_cert("elsewhere.test")) as (address, _):
        assert typed(Bot(address, certificate=pem)) == "fine"
        assert "certificate" in typed(Bot(f"https://{address}", certificate="not PEM"))
    with daemon(answers, another.issue_cert("127.0.0.1")) as (address, asked):
        assert "certificate" in typed(Bot(address, certificate=pem)) and not asked


@pytest.mark.parametrize(("may_be_shown", "outcome"), [(False, "failed"), (True, "unknown")])
def test_a_report_is_repeated_until_the_daemon_takes_it(monkeypatch, may_be_shown, outcome):
    monkeypatch.setattr(client, "RETRY_AFTER", 0.01)
    post = {"id": 7, "kind": "post", "chat": "c", "text": "a\u2028b", "new_field": 1}
    answers = {
        "outbox": [HANG_UP, (200, f"data: {json.dumps(post, ensure_ascii=False)}\n\n"), (200, "")],
        "outbox/7": [HANG_UP, refusal(503, "unavailable"), (200, {})],
    }

    async def deliver(item):
        item.may_be_shown = may_be_shown
        raise OSError

    async def follow(address, asked):
        (follower := Client(Bot(address, deliver))).start()
        async with asyncio.timeout(60):
            while [route for route, _ in asked].count("outbox") < 4 or follower._open:
                await asyncio.sleep(0.01)
        await follower.stop()

    with daemon(answers) as (address, asked):
        asyncio.run(follow(address, asked))
    assert [body for route, body in asked if route == "outbox/7"] == [{"outcome": outcome}] * 3
    streams = [each["path"] for route, each in asked if route == "outbox"]
    assert {path.removesuffix("&holding=7") for path in streams} == {streams[0]} and "run=" in streams[0]
    first, *later = (body.get("stored") for route, body in asked if route == "bot")
    assert first == {"pairs": "{}"} and later[-1] is None


def test_markup_becomes_full_width():
    markup = "@all <@1> [CQ:at,qq=all] [id:all] [SANDBOX_RUN_ENDS"
    assert inert(markup) == "＠all ＜＠1> [CQ：at,qq=all] [ｉd:all] ［SANDBOX_RUN_ENDS"
