"""The method that tells a bot which player has given it a code."""

from bridge.base import methods
from bridge.base.methods.results import PairResult
from bridge.handlers.service import Service
from bridge.maids.asker import Asker


def pair(service: Service, asker: Asker, request: methods.Pair) -> PairResult:
    return service.pairing.redeem(asker.caller, request.code)
