"""The code and the words that every reply carries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WarningCard:
    code: str
    message: str
    next: str | None = None
    """What to do about it, where there is something."""

    def to_dict(self) -> dict[str, str]:
        card = {"code": str(self.code), "message": self.message}
        return card | {"next": self.next} if self.next else card
