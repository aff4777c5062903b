"""The findings of a check."""

from collections.abc import Callable
from typing import Literal

from attrs import define, field

from bridge.base.text import one_line
from bridge.game.schemas.portable import unportable
from protocol.messages import Catalog


@define
class Report:
    show: Callable[[str], None]
    findings: list[dict[str, str]] = field(factory=list)
    _subject: dict[str, str] = field(factory=dict, init=False)

    def begin(self, server: str | None, where: str) -> None:
        """The findings that follow are about this server of the config, or with None about the daemon."""
        self._subject = {"server": server} if server else {}
        self.show(one_line(f"{server or 'the daemon'} ({where})"))

    def add(self, verdict: Literal["ok", "warn", "FAIL"], text: str) -> None:
        self.findings.append({"verdict": verdict, "text": one_line(text)} | self._subject)
        self.show(f"{verdict:<4}  {one_line(text)}")

    def judge(self, holds: object, good: str, bad: str) -> None:
        self.add("ok" if holds else "FAIL", good if holds else bad)

    def name_unportable_tools(self, catalog: Catalog) -> None:
        for name, why in unportable(catalog).items():
            self.add("warn", f"the tool {name} is not offered to models: {why}")

    @property
    def failed(self) -> bool:
        return any(finding["verdict"] == "FAIL" for finding in self.findings)
