"""A plugin as a bot gets it."""

import ast
import subprocess
import sys

import pytest

from bridge.app.setup.plugin_files import copy_plugin


@pytest.mark.parametrize(
    ("bot", "has"), [("nekro", {"nekro_agent", "nonebot", "pydantic"}), ("astrbot", {"astrbot"})]
)
def test_the_copy_imports_only_itself_and_what_its_bot_has(tmp_path, bot, has):
    package = copy_plugin(bot, tmp_path / "maidlink")
    for file in package.rglob("*.py"):
        allowed = sys.stdlib_module_names | ({"httpx"} if file.name == "client.py" else has)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 1 or (node.level == 0 and node.module.split(".")[0] in allowed), file
            elif isinstance(node, ast.Import):
                assert {each.name for each in node.names} <= allowed, file
    subprocess.run([sys.executable, "-c", "from client import Client"], cwd=package, check=True)


def test_a_second_install_keeps_only_what_differs(tmp_path):
    package = copy_plugin("nekro", tmp_path / "maidlink")
    edited = [package / "client.py", package / "gone.py", package / "kit/words.py"]
    (package / "kit").mkdir()
    for file in [*edited, package / "notes.txt"]:
        file.write_text("edited")
    copy_plugin("nekro", package)
    assert sorted(package.rglob("*.old")) == [file.with_suffix(".py.old") for file in edited]
    assert [file.exists() for file in edited] == [True, False, False] and (package / "notes.txt").exists()
