"""Replies that fit an agent: the verdict first, then the op's brief form, in pages of a bounded size."""

import json
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from g6.core.faces.tokens import most_tokens
from g6.core.faces.wire import sendable
from g6.core.kernel import codes
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Refusal, Result

MOST_TOKENS = 8000
"""No page of a brief reply is longer."""

_CARD_PART_TOKENS = 600
# What is left is for the state, the code and the cursor.
_FIELD_TOKENS = MOST_TOKENS - 2 * _CARD_PART_TOKENS - 400
_MOST_CURSORS = 32
_NOTHING: Any = object()

_unread: OrderedDict[str, Result] = OrderedDict()
_lock = threading.Lock()


def brief_form(result: Result, component: str, op: str) -> Result:
    """The result with the fields that its op keeps for an agent, which are all unless it says otherwise."""
    owner = get_registry().components.get(component)
    declared = owner.known_ops.get(op) if owner else None
    if declared is None or declared.brief is None:
        return result
    return replace(result, fields=declared.brief(dict(result.fields)))


def paged(result: Result) -> Result:
    """The first page of the result. It has `next_page`, with a cursor, if there is more."""
    fields = sendable(result.fields)
    message, more_message = _split_text(sendable(result.card.message), _CARD_PART_TOKENS)
    advice, more_advice = _split_text(sendable(result.card.next or ""), _CARD_PART_TOKENS)
    continued = {"message_continued": more_message, "next_continued": more_advice}
    fields = {name: text for name, text in continued.items() if text} | fields
    return _first_page(Result(result.completion_state, WarningCard(result.code, message, advice), fields))


def page_at(cursor: str) -> Result:
    """The page that a `next_page` cursor stands for. Raises `Refusal` once it has been forgotten."""
    with _lock:
        rest = _unread.get(cursor)
    if rest is None:
        raise Refusal(codes.PAGE_EXPIRED, codes.PAGE_EXPIRED.meaning, "If the op only reads, call it again.")
    return _first_page(rest)


def _first_page(result: Result) -> Result:
    page, rest = _split(result.fields, _FIELD_TOKENS)
    if rest is _NOTHING:
        return result
    if not isinstance(page, dict):
        return _first_page(replace(result, fields={"reply_as_json": json.dumps(result.fields)}))
    cursor = secrets.token_hex(8)
    with _lock:
        _unread[cursor] = replace(result, fields=rest)
        while len(_unread) > _MOST_CURSORS:
            _unread.popitem(last=False)
    more = {"cursor": cursor, "fields": _split(list(rest), 200)[0], "call": "g6_read(cursor=...)"}
    return replace(result, fields={**page, "next_page": more})


def _split(value: Any, room: int) -> tuple[Any, Any]:
    """As much of a JSON value as fits in `room` tokens, and the rest. Either may be `_NOTHING`."""
    if _fits(value, room):
        return value, _NOTHING
    if isinstance(value, str):
        head, rest = _split_text(value, room)
        return head or _NOTHING, rest
    if isinstance(value, dict):
        members, others = _split_members(list(value.items()), room)
        return dict(members) or _NOTHING, dict(others)
    if isinstance(value, list):
        members, others = _split_members([("", item) for item in value], room)
        return [item for _, item in members] or _NOTHING, [item for _, item in others]
    return _NOTHING, value


def _split_members(members: list[tuple[str, Any]], room: int) -> tuple[list[Any], list[Any]]:
    for index, (name, value) in enumerate(members):
        room -= _tokens(name) + 3 if name else 4
        if _fits(value, room):
            room -= _tokens(value)
            continue
        # A list's item, such as one finding, goes whole to the next page unless it is the first on this.
        head, rest = _split(value, room) if name or index == 0 else (_NOTHING, value)
        return members[:index] + ([] if head is _NOTHING else [(name, head)]), [
            (name, rest),
            *members[index + 1 :],
        ]
    return members, []


def _split_text(text: str, room: int) -> tuple[str, str]:
    """Cuts after a line where there is one."""
    head = text[: max(0, 2 * room)]
    while head and not _fits(head, room):
        head = head[: len(head) * 9 // 10]
    if len(head) < len(text) and "\n" in head:
        head = head[: head.rindex("\n") + 1]
    return head, text[len(head) :]


def _fits(value: Any, room: int) -> bool:
    # Each part costs a token or more, so a huge value is told from its start.
    return room >= 0 and next(islice(_parts(value), room, None), None) is None and _tokens(value) <= room


def _parts(value: Any) -> Iterator[int]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _parts(member)
    yield from range(len(value) // 2 + 1 if isinstance(value, str) else 1)


def _tokens(value: Any) -> int:
    return most_tokens(json.dumps(value, ensure_ascii=False))
