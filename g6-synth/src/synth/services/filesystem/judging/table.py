"""The check of a CSV file, which may quote its fields or not."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

from synth.services.filesystem.judging.judge import Rejected
from synth.services.filesystem.judging.lines import compare_rows

__all__ = ["table_is"]


def table_is(rows: Iterable[Sequence[object]], any_order: slice = slice(0)) -> Callable[[str], None]:
    """The file has exactly these rows, the header first. Those in the slice `any_order` may be shuffled."""
    wanted = [tuple(map(str, row)) for row in rows]

    def check(text: str) -> None:
        try:
            found = list(map(tuple, csv.reader(io.StringIO(text + "\n"), strict=True)))
        except csv.Error as error:
            raise Rejected(f"it is not valid CSV: {error}") from None
        compare_rows(found, wanted, any_order)

    return check
