"""A plugin as a bot gets it."""

import ast
import subprocess
import sys

from bridge.app.setup.plugin_files import copy_plugin


def test_the_copy_imports_only_itself_and_what_its_bot_has(tmp_path):
    package = copy_plugin("nekro", tmp_path / "maidlink")
    for file in package.rglob("*.py"):
        depth = len(file.relative_to(package).parts)
        allowed = sys.stdlib_module_names | (
            {"httpx"} if depth > 1 or file.name == "client.py" else {"nekro_agent", "pydantic"}
        )
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 1 or (node.level == 0 and node.module.split(".")[0] in allowed), file
            elif isinstance(node, ast.Import):
                assert {each.name for each in node.names} <= allowed, file
    subprocess.run([sys.executable, "-c", "from kit import Kit"], cwd=package, check=True)


def test_a_second_install_keeps_only_what_differs(tmp_path):
    package = copy_plugin("nekro", tmp_path / "maidlink")
    edited = [package / "kit/gone.py", package / "kit/words.py"]
    for file in [*edited, package / "notes.txt"]:
        file.write_text("edited")
    copy_plugin("nekro", package)
    assert sorted(package.rglob("*.old")) == [file.with_suffix(".py.old") for file in edited]
    assert [file.exists() for file in edited] == [False, True] and (package / "notes.txt").exists()
