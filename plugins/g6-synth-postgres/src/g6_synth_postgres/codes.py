"""The codes that PostgreSQL tasks can give."""

from g6.core import Code

UNAVAILABLE = Code(
    "G6_E_SYNTH_POSTGRES_UNAVAILABLE", "There is no PostgreSQL server on which to check or attempt tasks."
)
