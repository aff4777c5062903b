"""Imports a plugin, and says where it went wrong."""

import importlib
import importlib.util
import sys
import traceback
from itertools import count
from types import ModuleType

from bridge.plugins.plugin import Plugin, PluginError

_numbers = count()


def load_plugin(source: str) -> Plugin:
    """`source` is a file's absolute path, or a module's name. Raises only `PluginError`."""
    try:
        module = _run_file(source) if source.startswith("/") else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise PluginError(describe(error, source)) from None
    plugin = getattr(module, "plugin", None)
    if not isinstance(plugin, Plugin):
        raise PluginError("it has no `plugin = Plugin(name=…, module_name=…)` from bridge.plugins")
    return plugin


def _run_file(path: str) -> ModuleType:
    # A name of our own, so that a plugin called json.py hides nothing.
    spec = importlib.util.spec_from_file_location(f"maidlink_plugin_{next(_numbers)}", path)
    if spec is None or spec.loader is None:
        raise PluginError("a plugin's file must end in .py")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def describe(error: BaseException, source: str) -> str:
    """The error, with the last line of the plugin's own code that it passed through."""
    text = str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
    if "event loop" in text or "unrecognized yield" in text:
        text = "this looks like asyncio code, but maidlink runs on Trio; use trio.sleep and Trio's libraries"
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    own = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == source
        or f"{frame.f_globals.get('__name__')}.".startswith(f"{source}.")
    ]
    return "".join(own[-1:]) + text
