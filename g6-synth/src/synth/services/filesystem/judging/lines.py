"""Checks of plain text."""

from collections import Counter
from collections.abc import Callable, Sequence

from synth.services.filesystem.judging.judge import Rejected

__all__ = ["lines_are", "text_is"]


def lines_are(wanted: Sequence[str], any_order: slice = slice(0)) -> Callable[[str], None]:
    """The file has exactly these lines. Those in the slice `any_order` may be shuffled."""
    return lambda text: compare_rows(text.split("\n"), wanted, any_order)


def text_is(wanted: str) -> Callable[[str], None]:
    return lines_are(wanted.replace("\r\n", "\n").removesuffix("\n").split("\n"))


def compare_rows(found: Sequence[object], wanted: Sequence[object], any_order: slice) -> None:
    if found == wanted:
        return
    if len(found) != len(wanted):
        raise Rejected(f"it has {len(found)} lines, not {len(wanted)}")
    shuffled = range(len(wanted))[any_order]
    unused = Counter(wanted[any_order])
    for index, (row, wanted_row) in enumerate(zip(found, wanted, strict=True)):
        if index in shuffled:
            unused[row] -= 1
            if unused[row] < 0:
                raise Rejected(f"line {index + 1}, {row!r:.200}, is wrong or repeated")
        elif row != wanted_row:
            raise Rejected(f"line {index + 1} is {row!r:.200}, not {wanted_row!r:.200}")
