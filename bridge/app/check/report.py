"""The findings of a check."""

from collections.abc import Callable
from typing import Literal

from attrs import define, field

from bridge.base.text import one_line
from bridge.base.words import ENGLISH, Phrase, Words
from bridge.game.schemas.portable import unportable
from protocol.messages import Catalog

Verdict = Literal["ok", "wait", "warn", "FAIL"]

_LABELS = {
    "ok": ("正常", "ok  "),
    "wait": ("等待", "wait"),
    "warn": ("注意", "warn"),
    "FAIL": ("失败", "FAIL"),
}


@define
class Report:
    show: Callable[[str], None]
    words: Words = ENGLISH
    cures: list[str] = field(factory=list, init=False)  # In the order in which to try them.
    findings: list[dict[str, str]] = field(factory=list)
    _subject: dict[str, str] = field(factory=dict, init=False)

    def begin(self, server: str | None, where: str) -> None:
        """The findings that follow are about this server of the config, or with None about the daemon."""
        self._subject = {"server": server} if server else {}
        self.show(one_line(f"{server or self.words.say(('后台程序', 'the daemon'))} ({where})"))

    def add(self, verdict: Verdict, text: str) -> None:
        """`wait` is a failure that only needs something to be started."""
        finding = {"verdict": "FAIL" if verdict == "wait" else verdict, "text": one_line(text)}
        self.findings.append(finding | self._subject)
        self.show(f"{self.words.say(_LABELS[verdict])}  {one_line(text)}")

    def say(self, verdict: Verdict, phrase: Phrase, cure: Phrase | None = None, **values: object) -> None:
        text = self.words.say(phrase, **values)
        if cure:
            self.cures.append(self.words.say(cure, **values))
            text = self.words.say(("{}；{}", "{}; {}"), text, self.cures[-1])
        self.add(verdict, text)

    def judge(self, holds: object, good: str, bad: str) -> None:
        self.add("ok" if holds else "FAIL", good if holds else bad)

    def name_unportable_tools(self, catalog: Catalog) -> None:
        for name, why in unportable(catalog).items():
            self.add("warn", f"the tool {name} is not offered to models: {why}")

    @property
    def failed(self) -> bool:
        return any(finding["verdict"] == "FAIL" for finding in self.findings)
