"""The one form that a refusal to extract takes."""

from typing import NoReturn

from g6.code.meta_programming.codes import EXTRACT_REFUSED
from g6.core import Refusal


def refuse(reason: str, message: str, advice: str) -> NoReturn:
    """`reason` is a stable word for programs, and `message` says the same to a reader."""
    raise Refusal(EXTRACT_REFUSED, message, next=advice, fields={"reason": reason})
