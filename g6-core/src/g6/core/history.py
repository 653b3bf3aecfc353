"""What came of the calls made on this machine."""

from g6.core.kernel.history import Entry, Record, entries, record_of, records

__all__ = ["Entry", "Record", "entries", "record_of", "records"]
