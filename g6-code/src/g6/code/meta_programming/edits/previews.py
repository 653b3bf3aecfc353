"""The most recent previews, kept in memory so that previewing writes nothing."""

import threading

from g6.code.meta_programming.codes import EDIT_EXPIRED
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Refusal

MAX_PREVIEWS = 32
MAX_PREVIEW_BYTES = 64 * 1024 * 1024

_previews: dict[str, Edit] = {}
_lock = threading.Lock()


def keep_preview(edit: Edit) -> str:
    """Keeps an edit, dropping the oldest ones past the bounds, and returns its id."""
    edit_id = edit.id
    with _lock:
        _previews.pop(edit_id, None)
        _previews[edit_id] = edit
        while len(_previews) > 1 and _over_bounds():
            del _previews[next(iter(_previews))]
    return edit_id


def find_preview(edit_id: str) -> Edit:
    with _lock:
        edit = _previews.get(edit_id)
    if edit is None:
        raise Refusal(
            EDIT_EXPIRED,
            f"No preview has the id `{edit_id}`: a process keeps only its own last {MAX_PREVIEWS}.",
            next="Preview the edit again, and pass the new `edit_id` to the same server.",
        )
    return edit


def _over_bounds() -> bool:
    return len(_previews) > MAX_PREVIEWS or sum(edit.size for edit in _previews.values()) > MAX_PREVIEW_BYTES
