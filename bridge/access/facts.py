"""Which of a maid's values are shared, which are places, and which are talk."""

from collections.abc import Collection

from protocol.messages import PERSONA, Catalog, Category

PLACES = "places"
TALK = "talk"

_SHARED_CATEGORIES = ("equipment", "effects", "maidlink_work", "maidlink_details")
_CATEGORIES_OF_PLACES = ("position", "user", "nearby_entities")  # No setting shares these.
_HOME = "maidlink_home"


def class_of(category: Category, key: str, also_shared: Collection[str]) -> str | None:
    """None for a shared value. We cannot know what an add-on's category holds, so it counts as places."""
    if category.id == PERSONA:
        return TALK
    if category.id in _CATEGORIES_OF_PLACES or key == _HOME:
        return PLACES
    return None if category.prompt or category.id in (*_SHARED_CATEGORIES, *also_shared) else PLACES


def withheld_keys(catalog: Catalog, classes: Collection[str], also_shared: Collection[str]) -> dict[str, str]:
    """The keys that are in one of these classes, each with its class."""
    return {
        item.key: found
        for category in catalog.categories
        for item in category.items
        if (found := class_of(category, item.key, also_shared)) and found in classes
    }
