"""Requests made up from the OpenAPI document, right and wrong, against a running daemon."""

import sys
from pathlib import Path

import trio

from bridge.base.methods.declare import Stream
from bridge.doors.http.routes import OPERATIONS
from tests.support.http import http_daemon
from tests.support.rig import REIMU

SETTINGS = f"""
[parameters]
"path.maid" = "{REIMU}"
"path.tool" = "switch_sit"
"path.chat" = "c"
"""
STREAMS = [each.route.path for each in OPERATIONS if issubclass(each.method, Stream)]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


async def test_no_request_gives_a_crash_or_an_undocumented_answer(folder, nursery):
    (folder / "schemathesis.toml").write_text(SETTINGS, encoding="utf-8")
    async with http_daemon(folder, nursery, {"bot": 'access = "control"'}) as live:
        await live.ask("bind", chat="bot/c", maid=REIMU, access="control", voice=True)
        live.game.chat(live.game.maids[0].id, "你好")
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{live.url}/openapi.json"]
        command += ["--header", "Authorization: Bearer bot", "--checks", CHECKS, "--seed", "1"]
        command += ["--phases", "coverage,fuzzing", "--max-examples", "15"]
        for endless in (*STREAMS, "/mcp"):
            command += ["--exclude-path", endless]
        done = await trio.run_process(command, cwd=folder, capture_stdout=True, check=False)
    assert done.returncode == 0, done.stdout.decode()
