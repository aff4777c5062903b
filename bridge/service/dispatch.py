"""From a request to its method's code. Both functions raise only `MaidlinkError`."""

import logging
from collections.abc import Mapping
from types import CoroutineType
from typing import Any, TypeVar

import bridge.service.handlers  # noqa: F401  (It registers the handlers.)
from bridge.errors import MaidlinkError
from bridge.methods import METHODS
from bridge.methods.declare import Method
from bridge.service.caller import Caller
from bridge.service.service import Service

log = logging.getLogger(__name__)

R = TypeVar("R")


async def perform(service: Service, caller: Caller, request: Method[R]) -> R:
    """Run a request whose params are known to be sound."""
    try:
        started = type(request).run(service, caller, request)
        result: R = await started if type(started) is CoroutineType else started
    except MaidlinkError:
        raise
    except Exception as error:
        log.exception("internal error in %s", request.name)
        raise MaidlinkError(f"internal error in {request.name}; the daemon's log has more") from error
    return result


async def dispatch(service: Service, caller: Caller, method: str, params: Mapping[str, Any]) -> Any:
    """Check params from outside against a method in `METHODS`, and run it."""
    return await perform(service, caller, METHODS[method].parse(params))
