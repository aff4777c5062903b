"""Runs one plugin's code, so that its faults cost only its own text."""

import logging
import time
import types
from collections.abc import Coroutine, Generator
from typing import Any

import trio
from attrs import define

from bridge.plugins.loader import describe
from bridge.plugins.plugin import AgentCtx, Getter, Injector, Maid, Plugin
from bridge.text import one_line

log = logging.getLogger(__name__)

BLOCKING = 0.1  # Seconds without an await.


@define(eq=False)
class Runner:
    source: str
    plugin: Plugin
    calls: int = 0
    failures: int = 0
    seconds: float = 0.0
    last_error: str | None = None

    def read(self, key: str, getter: Getter, maid: Maid) -> str | None:
        self.calls += 1
        started = time.perf_counter()
        try:
            value = getter(maid)
            return None if value is None else self._as_text(f"item {key}", value)
        except (Exception, SystemExit) as error:
            self._fail(f"item {key}", describe(error, self.source))
            return None
        finally:
            took = time.perf_counter() - started
            self.seconds += took
            self._warn_if_blocking(f"item {key}", took)

    async def inject(self, name: str, injector: Injector, ctx: AgentCtx, timeout: float) -> str:
        what = f"injector {name}"
        self.calls += 1
        started, longest = trio.current_time(), [0.0]
        try:
            with trio.move_on_after(timeout) as deadline:
                text = await _time_steps(injector(ctx), longest)
            if not deadline.cancelled_caught and longest[0] <= timeout:
                return self._as_text(what, text) or ""
            self._fail(what, f"it overran its deadline of {timeout:g} s")
        except (Exception, SystemExit) as error:
            self._fail(what, describe(error, self.source))
        finally:
            self.seconds += trio.current_time() - started
            self._warn_if_blocking(what, longest[0])
        return ""

    def _as_text(self, what: str, value: object) -> str | None:
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        self._fail(what, f"it returned {type(value).__name__}, not str")
        return None

    def _fail(self, what: str, problem: str) -> None:
        self.failures += 1
        self.last_error = one_line(f"{what}: {problem}", 500)
        log.warning("plugin %s: left out the %s", self.plugin.module_name, self.last_error)

    def _warn_if_blocking(self, what: str, seconds: float) -> None:
        if seconds > BLOCKING:
            advice = "move slow work to trio.to_thread.run_sync"
            name = self.plugin.module_name
            log.warning(
                "plugin %s: the %s blocked the event loop for %.2f s; %s", name, what, seconds, advice
            )


@types.coroutine
def _time_steps(coroutine: Coroutine[Any, Any, object], longest: list[float]) -> Generator[Any, Any, object]:
    """Await a coroutine, noting the longest that it ran without yielding."""
    resume: Any = coroutine.send
    value = None
    while True:
        started = time.perf_counter()
        try:
            request = resume(value)
        except StopIteration as done:
            return done.value
        finally:
            longest[0] = max(longest[0], time.perf_counter() - started)
        try:
            resume, value = coroutine.send, (yield request)
        except BaseException as error:
            resume, value = coroutine.throw, error
