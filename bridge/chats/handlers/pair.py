"""The method that tells a bot which player has given it a code."""

from bridge import methods
from bridge.maids.caller import Caller
from bridge.methods.results import PairResult
from bridge.service.service import Service


def pair(service: Service, caller: Caller, request: methods.Pair) -> PairResult:
    return service.pairing.redeem(caller, request.code)
