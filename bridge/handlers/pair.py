"""The method that tells a bot which player has given it a code."""

from bridge.base import methods
from bridge.base.methods.results import PairResult
from bridge.handlers.service import Service
from bridge.maids.caller import Caller


def pair(service: Service, caller: Caller, request: methods.Pair) -> PairResult:
    return service.pairing.redeem(caller, request.code)
