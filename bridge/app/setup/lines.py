"""A phrase with its values, for steps that do not know the language."""

from bridge.base.errors import MaidlinkError
from bridge.base.text import one_line
from bridge.base.words import ENGLISH, Phrase, Words


class Line:
    """A value that is a list is shown as one member to a line."""

    def __init__(self, phrase: Phrase, /, **values: object) -> None:
        self.phrase, self._values = phrase, values

    def text(self, words: Words) -> str:
        def shown(value: object) -> str:
            if isinstance(value, list):
                return "".join(f"\n  {shown(each)}" for each in value)
            return value.text(words) if isinstance(value, Line) else one_line(str(value))

        return words.say(self.phrase, **{name: shown(value) for name, value in self._values.items()})


class Refusal(MaidlinkError):
    kind = "setup"

    def __init__(self, phrase: Phrase, /, **values: object) -> None:
        self.line = Line(phrase, **values)
        super().__init__(self.line.text(ENGLISH))
