"""Starts the simulator and the daemon as processes, and the real Nekro Agent in this one."""

import asyncio
import importlib.util
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

MAIDLINK = os.environ["MAIDLINK"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("daemon"), free_port()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    game = subprocess.Popen([MAIDLINK, "sim", "--listen", "0", "--maids", "3"], **pipes)
    url = game.stdout.readline().split()[-1]
    config = folder / "maidlink.toml"
    config.write_text(
        f'state_dir = "."\n[debug]\nsocket = "s"\n[servers.demo]\nurl = "{url}"\n'
        '[players]\nSteve = "00000000-0000-4000-8000-000000000001"\n'
        'Alex = "00000000-0000-4000-8000-000000000002"\n'
    )
    advice = subprocess.check_output(
        [MAIDLINK, "init", "--nekro", "--config", config, "--address", str(port)], text=True
    )
    told = dict(line.split() for line in advice.splitlines() if line.startswith(("     URL", "     TOKEN")))
    process = subprocess.Popen([MAIDLINK, "run", "--config", config])

    def ask(*words):
        done = subprocess.run([MAIDLINK, *words, "--json", "--socket", folder / "s"], capture_output=True)
        return json.loads(done.stdout)

    try:
        for _ in range(300):
            if isinstance(maids := ask("maids"), list) and maids:
                break
            time.sleep(0.1)
        yield SimpleNamespace(url=told["URL"], token=told["TOKEN"], ask=ask)
    finally:
        process.terminate()
        game.terminate()


@pytest.fixture(scope="session")
def nekro(tmp_path_factory, daemon):
    home = tmp_path_factory.mktemp("nekro")
    (home / "data/configs").mkdir(parents=True)
    settings = {"ENABLE_NEKRO_CLOUD": False, "PLUGIN_ENABLED": ["maidlink.maidlink"]}
    (home / "data/configs/nekro-agent.yaml").write_text(json.dumps(settings))
    subprocess.run([MAIDLINK, "nekro-plugin", home / "data"], check=True)
    if released := os.environ.get("RELEASED_PLUGIN"):
        (home / "data/plugins/workdir/maidlink.py").write_bytes(Path(released).read_bytes())
    (home / "nekro_agent").symlink_to(Path(importlib.util.find_spec("nekro_agent").origin).parent)
    os.chdir(home)
    os.environ["NEKRO_DATA_DIR"] = str(home / "data")

    import nekro_agent  # noqa: F401
    from nekro_agent.services.plugin.collector import plugin_collector
    from tortoise import Tortoise

    with asyncio.Runner() as runner:
        runner.run(Tortoise.init(db_url="sqlite://:memory:", modules={"models": ["nekro_agent.models"]}))
        try:
            runner.run(Tortoise.generate_schemas())
            runner.run(plugin_collector.init_plugins())
            assert not plugin_collector.failed_plugins
            plugin = plugin_collector.get_plugin("maidlink.maidlink")
            yield SimpleNamespace(run=runner.run, plugin=plugin, collector=plugin_collector)
            runner.run(plugin_collector.cleanup_all_plugins())
        finally:
            runner.run(Tortoise.close_connections())


class Chat:
    def __init__(self, nekro, key):
        from nekro_agent.api.schemas import AgentCtx

        self.nekro, self.key = nekro, key
        self.settings = nekro.plugin.get_config()
        self.ctx = AgentCtx(from_chat_key=key, adapter_key="web")

    def prompt(self):
        from nekro_agent.services.agent.templates.plugin import render_plugins_prompt

        return self.nekro.run(render_plugins_prompt([self.nekro.plugin], self.ctx))

    def model(self, method, *args, **kwargs):
        result = self.nekro.run(self.nekro.collector.get_method(method)(self.ctx, *args, **kwargs))
        assert len(result) <= 700
        return result

    def type(self, line, user="1", super_user=True):
        from nekro_agent.services.command.registry import command_registry
        from nekro_agent.services.command.schemas import CommandExecutionContext, CommandRequest

        name, _, args = line[1:].partition(" ")
        context = CommandExecutionContext(
            user_id=user, chat_key=self.key, username=user, adapter_key="web", is_super_user=super_user
        )

        async def execute():
            request = CommandRequest(context=context, command_name=name, raw_args=args)
            return [response async for response in command_registry.execute(request)][-1]

        response = self.nekro.run(execute())
        return f"{response.status.value}: {response.message}"


@pytest.fixture
def chat(nekro, daemon, request):
    chat = Chat(nekro, f"web-{request.node.name}")
    chat.settings.URL, chat.settings.TOKEN = daemon.url, daemon.token
    chat.settings.LANGUAGE, chat.settings.PLAYERS, chat.settings.INJECT_TIMEOUT = "en", {}, 10
    return chat
