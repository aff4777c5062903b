"""`maidlink check`, with the conformance test in place of its short look at a native mod."""

from bridge.app.check.endpoint import CHECKS
from bridge.app.cli.games import check
from tests.conformance.suite import Conformance

CHECKS["native"] = Conformance
check(prog_name="scripts/conformance")
