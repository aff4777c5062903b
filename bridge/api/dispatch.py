"""From a method's name and params to the service."""

import logging
from types import CoroutineType
from typing import Any

from bridge.errors import MaidlinkError
from bridge.methods import check_params
from bridge.service.caller import Caller
from bridge.service.service import Service

log = logging.getLogger(__name__)


async def dispatch(service: Service, caller: Caller, method: str, params: dict[str, Any]) -> Any:
    """Run a method that is in the table. Raises only `MaidlinkError`."""
    try:
        result = getattr(service, method)(caller, **check_params(method, params))
        return await result if type(result) is CoroutineType else result
    except MaidlinkError:
        raise
    except Exception as error:
        log.exception("internal error in %s", method)
        raise MaidlinkError(f"internal error in {method}; the daemon's log has more") from error
