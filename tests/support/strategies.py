"""Inputs that are nearly right, which reach deeper into a parser than random ones."""

import copy

from hypothesis import strategies as st

scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=8)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=4,
)


@st.composite
def damaged(draw, samples, junk=values):
    """One of the samples, with one part replaced or removed."""
    node = whole = copy.deepcopy(draw(st.sampled_from(samples)))
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and draw(st.integers(0, 5))):
            break
        node = node[key]
    if draw(st.integers(0, 4)):
        node[key] = draw(junk)
    else:
        del node[key]
    return whole
