"""What a person or a model writes where one maid's name is asked for, to mean several."""

import re
from contextlib import suppress

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.text import name_key

_HIS_OWN = re.compile(
    "all|mine|(all)?(of)?mymaids|全部|所有|全体|(我的(所有|全部)|(所有|全部)(我的)?)女仆们?|我的女仆们"
)
_HIS_ONLY_ONE = ("mymaid", "我的女仆")
_EVERYONES = ("everyone", "所有人", "大家")


def means_his_own(name: str) -> bool:
    return bool(_HIS_OWN.fullmatch(name_key(name)))


def means_everyones(name: str) -> bool:
    return name_key(name) in _EVERYONES


def names_in(given: object) -> list[str] | None:
    """From one name, a list, or a list as text. None for what is neither, which a schema then judges."""
    if isinstance(given, str) and (quote := re.match(r"""\s*\[\s*(["'])""", given)):
        with suppress(Invalid):
            given = loads(given.replace(quote[1], '"'))
    values = given if isinstance(given, list) else [given]
    if len(names := [each for each in values if isinstance(each, str)]) < len(values):
        return None
    return [each for each in names if name_key(each) not in ("", "null", *_HIS_ONLY_ONE)]


def split_list(name: str) -> list[str]:
    """`灵梦、琪露诺` or `灵梦和琪露诺` as its names. Try the whole first: a name tag may hold a comma."""
    parts = map(str.strip, re.split(r"[,，、]|(?<=[^\W和]{2}) ?和 ?(?=\w\w)", name))
    return [each for each in parts if each not in ("", "和", "and")]
