"""Where each bot keeps its plugins and their settings, and in what form."""

import io
import json
from collections.abc import Callable
from pathlib import Path

from attrs import frozen
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from bridge.app.setup import phrases
from bridge.base import jsontext
from bridge.base.errors import Invalid
from bridge.base.words import Phrase


@frozen
class Bot:
    name: str  # Of its client, its option, and its folder in bridge/bots.
    title: str
    mark: str  # A file that its data folder has.
    homes: tuple[str, ...]  # Patterns that lead to the data folder from one that people may give.
    plugin: str
    settings: str
    # From the settings' text to the settings that are text. May raise ValueError.
    read: Callable[[str], dict[str, str]]
    write: Callable[[str, dict[str, str]], str]
    is_in_docker: Callable[[Path], bool]
    not_found: Phrase
    last_steps: Phrase


def _read_json(text: str) -> dict[str, str]:
    try:
        settings = jsontext.loads(text or "{}")
    except Invalid as error:
        raise ValueError(error) from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return {key: value for key, value in settings.items() if isinstance(value, str)}


def _write_json(text: str, values: dict[str, str]) -> str:
    return json.dumps(jsontext.loads(text or "{}") | values, indent=2, ensure_ascii=False) + "\n"


def _yaml() -> YAML:
    """It keeps the comments, and the quotes that tell `"no"` from `no`."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096  # A certificate stays on its line.
    return yaml


def _read_yaml(text: str) -> dict[str, str]:
    try:
        settings = _yaml().load(text) or {}
    except YAMLError:  # Its text would quote a line, which may hold the token.
        raise ValueError("it is not YAML") from None
    if not isinstance(settings, dict):
        raise ValueError("it does not have a name and a value for each setting")
    return {str(key).lower(): str(value) for key, value in settings.items() if isinstance(value, str | int)}


def _write_yaml(text: str, values: dict[str, str]) -> str:
    settings, written = _yaml().load(text) or {}, io.StringIO()
    settings.update({key.upper(): DoubleQuotedScalarString(value) for key, value in values.items()})
    _yaml().dump(settings, written)
    return written.getvalue()


ASTRBOT = Bot(
    name="astrbot",
    title="AstrBot",
    mark="cmd_config.json",
    # A checkout or a Compose folder, a Docker volume, the desktop app, and the launcher.
    homes=("data", "_data", ".astrbot/data", "core/data", "*/core/data", "instances/*/core/data"),
    plugin="plugins/astrbot_plugin_maidlink",
    settings="config/astrbot_plugin_maidlink_config.json",
    read=_read_json,
    write=_write_json,
    is_in_docker=lambda data: data.name == "_data",  # A folder that is mounted does not show it.
    not_found=phrases.NO_ASTRBOT,
    last_steps=phrases.NEXT_ASTRBOT,
)
NEKRO = Bot(
    name="nekro",
    title="Nekro Agent",
    mark="configs/nekro-agent.yaml",
    homes=("_data", "nekro_agent", "data/nekro_agent"),
    plugin="plugins/workdir/maidlink",
    settings="plugin_data/maidlink.maidlink/config.yaml",
    read=_read_yaml,
    write=_write_yaml,
    is_in_docker=lambda data: True,
    not_found=phrases.NO_NEKRO,
    last_steps=phrases.NEXT_NEKRO,
)
