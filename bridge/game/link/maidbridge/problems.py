"""What is wrong although the link is up."""

import logging

from bridge.base.text import one_line

log = logging.getLogger(__name__)


class Problems:
    """Texts for `status`, one for each subject. Each is logged when it begins."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._texts: dict[str, str] = {}  # The registry bounds the number of subjects.

    def set(self, subject: str, text: str | None) -> None:
        """None says that the problem is over."""
        if text is None:
            self._texts.pop(subject, None)
            return
        text = one_line(text, 600)
        if subject not in self._texts:
            log.warning("%s: %s", self._server, text)
        self._texts[subject] = text

    def texts(self) -> list[str]:
        return list(self._texts.values())
