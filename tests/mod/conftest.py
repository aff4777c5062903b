"""These tests need the built jar, so `scripts/test` leaves them out and `scripts/test-mod` runs them."""

import pytest

from tests.mod.support import logged, peer_and_host


@pytest.fixture
def loader():
    """`on_both_loaders` takes the place of this."""
    return "neoforge"


@pytest.fixture
def linked(folder, loader):
    """A peer and a host. The mod must have had nothing to complain of."""
    with peer_and_host(folder, loader=loader) as (peer, host):
        yield peer, host
        assert not logged(host, "failed.")


@pytest.fixture
def faulty(folder, loader):
    with peer_and_host(folder, loader=loader, faulty=True) as both:
        yield both
