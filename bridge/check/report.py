"""The findings of a check."""

from collections.abc import Callable

from attrs import define, field

from bridge.text import one_line


@define
class Report:
    show: Callable[[str], None]
    findings: list[dict[str, str]] = field(factory=list)

    def add(self, verdict: str, text: str) -> None:
        self.findings.append({"verdict": verdict, "text": one_line(text)})
        self.show(f"{verdict:<4}  {one_line(text)}")

    def judge(self, holds: object, good: str, bad: str) -> None:
        self.add(*(("ok", good) if holds else ("FAIL", bad)))

    @property
    def failed(self) -> bool:
        return any(finding["verdict"] == "FAIL" for finding in self.findings)
