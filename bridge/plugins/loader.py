"""Imports a plugin, and says where it went wrong."""

import importlib
import importlib.util
import os
import sys
import traceback
from functools import partial
from types import ModuleType

from bridge.base.errors import first_leaf
from bridge.plugins.interrupt import Interrupted, run_interruptibly
from bridge.plugins.plugin import Plugin
from bridge.plugins.views import PluginError

LOAD_SECONDS = 20.0

imported: list[str] = []  # Every source whose code has run in this process, even if it then failed.


def load_plugin(source: str) -> Plugin:
    """`source` is a file's absolute path, or a module's name. Raises only `PluginError`."""
    try:
        plugin = run_interruptibly(partial(_import_plugin, source), LOAD_SECONDS)
    except BaseException as error:
        raise PluginError(describe(error, source)) from None
    if not isinstance(plugin, Plugin):
        raise PluginError("it has no `plugin = Plugin(name=…, module_name=…)` from bridge.plugins")
    return plugin


def _import_plugin(source: str) -> object:
    imported.append(source)
    module = _run_file(source) if os.path.isabs(source) else importlib.import_module(source)
    return getattr(module, "plugin", None)


def _run_file(path: str) -> ModuleType:
    # A name of our own, so that a plugin called json.py hides nothing.
    spec = importlib.util.spec_from_file_location(f"maidlink_plugin_{len(imported)}", path)
    if spec is None or spec.loader is None:
        raise PluginError("a plugin's file must end in .py")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def describe(error: BaseException, source: str) -> str:
    """The error, with the last line of the plugin's own code that it passed through."""
    frames = list(traceback.walk_tb(error.__traceback__))
    error = first_leaf(error)
    frames += traceback.walk_tb(error.__traceback__)
    try:
        text = str(error)
    except BaseException:  # Its `__str__` is the plugin's code too.
        text = ""
    if not isinstance(error, PluginError | Interrupted):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    if "event loop" in text or "unrecognized yield" in text:
        text = "this looks like asyncio code, but maidlink runs on Trio; use trio.sleep and Trio's libraries"
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    own = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in frames
        if frame.f_code.co_filename == source
        or f"{frame.f_globals.get('__name__')}.".startswith(f"{source}.")
    ]
    return "".join(own[-1:]) + text
