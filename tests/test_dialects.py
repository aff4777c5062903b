from bridge.check.endpoint import CHECKS
from bridge.demo.tour import STALLS
from bridge.dialects import DIALECTS
from bridge.link.link import SESSIONS
from bridge.sim.network import SERVERS


def test_every_layer_has_code_for_every_dialect():
    assert SESSIONS.keys() == CHECKS.keys() == STALLS.keys() == SERVERS.keys() == DIALECTS.keys()
