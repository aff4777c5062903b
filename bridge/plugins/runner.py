"""Runs one plugin's code, so that its faults cost only its own result.

An async function runs in a task that its caller does not own. At the deadline that task is cancelled and
the caller goes on, whether or not the task ends: it may be waiting for a thread, or be shielded. A plugin
with too many such stuck tasks is not called until some have ended.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar, copy_context
from functools import partial

import trio
from attrs import define, field

from bridge.base.system.alarm import stop_alarm
from bridge.base.text import one_line
from bridge.plugins.interrupt import interrupt_after, run_interruptibly
from bridge.plugins.loader import describe
from bridge.plugins.plugin import Getter, Plugin
from bridge.plugins.views import Maid

log = logging.getLogger(__name__)

WARN_AFTER = 0.1  # Seconds without an await.
INTERRUPT_AFTER = 2.0  # Likewise, unless the config's timeout for plugins is longer.
MAX_STUCK = 32
MAX_RUNNING = 1024


class PluginFailed(Exception):
    """A call gave no result, and that has been logged and counted. The text says why."""

    def __init__(self, problem: str, *, started: bool = True) -> None:
        super().__init__(problem)
        self.started = started  # If it did, it may have had effects, and may have more.


@define(eq=False)
class _Call:
    interrupt_after: float
    warn_if_blocking: Callable[[float], None]
    scope: trio.CancelScope = field(factory=trio.CancelScope)
    done: trio.Event = field(factory=trio.Event)
    result: object = None
    problem: str | None = None
    step_began: float = 0.0
    longest_step: float = 0.0


# Set in a plugin's task, and so inherited by the tasks that it starts.
_current_call: ContextVar[_Call] = ContextVar("current_call")


class _StepTimer(trio.abc.Instrument):
    """Times each stretch of a plugin's task between two awaits, and interrupts one that is too long."""

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        if call := task.context.get(_current_call):
            call.step_began = time.perf_counter()
            interrupt_after(call.interrupt_after)

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        if call := task.context.get(_current_call):
            stop_alarm()
            took = time.perf_counter() - call.step_began
            call.longest_step = max(call.longest_step, took)
            call.warn_if_blocking(took)


_STEP_TIMER = _StepTimer()


@define(eq=False)
class Runner:
    source: str
    plugin: Plugin
    calls: int = 0
    failures: int = 0
    seconds: float = 0.0
    last_error: str | None = None
    _running: set[_Call] = field(factory=set, init=False)
    _stuck: set[_Call] = field(factory=set, init=False)  # Still running, though nobody waits for them.

    @property
    def stuck(self) -> int:
        return len(self._stuck)

    def read(self, key: str, getter: Getter, maid: Maid) -> str | None:
        """An item's value, or None if it has none or fails."""
        self.calls += 1
        started = time.perf_counter()
        try:
            value = run_interruptibly(partial(getter, maid), INTERRUPT_AFTER)
        except BaseException as error:
            self._fail(f"item {key}", describe(error, self.source))
            return None
        finally:
            took = time.perf_counter() - started
            self.seconds += took
            self._warn_if_blocking(f"item {key}", took)
        try:
            return None if value is None else self._as_text(f"item {key}", value)
        except PluginFailed:
            return None

    async def run_for_text(
        self, what: str, function: Callable[[], Awaitable[object]], timeout: float, hold: float | None = None
    ) -> str:
        """Like `run`, for a function that must return a string."""
        return self._as_text(what, await self.run(what, function, timeout, hold))

    async def run(
        self, what: str, function: Callable[[], Awaitable[object]], timeout: float, hold: float | None = None
    ) -> object:
        """The function's result within `timeout`, or `PluginFailed`. `what` names it: "injector todo".

        `hold` is how long it may hold the event loop at a stretch, if that is less than `timeout`.
        """
        self.calls += 1
        if len(self._stuck) >= MAX_STUCK or len(self._running) >= MAX_RUNNING:
            problem = f"it was not called, since {len(self._running)} earlier calls have not ended"
            raise self._fail(what, problem, started=False)
        trio.lowlevel.add_instrument(_STEP_TIMER)  # Trio adds it only once.
        call = _Call(max(hold or timeout, INTERRUPT_AFTER), partial(self._warn_if_blocking, what))
        self._running.add(call)
        context, started = copy_context(), trio.current_time()
        context.run(_current_call.set, call)
        trio.lowlevel.spawn_system_task(self._task, call, function, name=f"plugin's {what}", context=context)
        try:
            with trio.move_on_after(timeout):
                await call.done.wait()
        finally:
            self.seconds += trio.current_time() - started
            if not call.done.is_set():
                call.scope.cancel()
                self._stuck.add(call)
        if call.problem is not None:
            raise self._fail(what, call.problem)
        if not call.done.is_set() or call.longest_step > timeout:
            raise self._fail(what, f"it overran its deadline of {timeout:g} s")
        return call.result

    async def _task(self, call: _Call, function: Callable[[], Awaitable[object]]) -> None:
        """Nothing may get out of this: an exception in a system task ends the whole Trio run."""

        @trio.lowlevel.disable_ki_protection
        async def interruptible() -> object:
            return await function()

        try:
            with call.scope:
                call.result = await interruptible()
        except BaseException as error:
            call.problem = describe(error, self.source)
        self._running.discard(call)
        self._stuck.discard(call)
        call.done.set()

    def _as_text(self, what: str, value: object) -> str:
        if not issubclass(type(value), str):
            raise self._fail(what, f"it returned {type(value).__name__}, not str")
        return str.encode(value, errors="replace").decode()  # type: ignore[arg-type]

    def _fail(self, what: str, problem: str, *, started: bool = True) -> PluginFailed:
        self.failures += 1
        self.last_error = one_line(f"{what}: {problem}", 500)
        log.warning("plugin %s: no result from the %s", self.plugin.module_name, self.last_error)
        return PluginFailed(one_line(problem, 500), started=started)

    def _warn_if_blocking(self, what: str, seconds: float) -> None:
        if seconds > WARN_AFTER:
            advice = "move slow work to trio.to_thread.run_sync"
            name = self.plugin.module_name
            log.warning(
                "plugin %s: the %s blocked the event loop for %.2f s; %s", name, what, seconds, advice
            )
