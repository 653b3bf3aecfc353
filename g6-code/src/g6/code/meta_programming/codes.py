"""The codes that reading, editing and writing Python source can give."""

from g6.core import Code

READ = Code("G6_E_SYNTAX_READ", "The source was read from its syntax tree, and nothing was run.")
EDITED = Code("G6_E_SYNTAX_EDITED", "The edit passed its structural checks; it is not yet written or tested.")
DOES_NOT_PARSE = Code("G6_E_SYNTAX_DOES_NOT_PARSE", "The source is not Python that this interpreter accepts.")
RENAME_REFUSED = Code("G6_E_SYNTAX_RENAME_REFUSED", "The rename is ambiguous, or could change behaviour.")
EXTRACT_REFUSED = Code(
    "G6_E_SYNTAX_EXTRACT_REFUSED", "The lines cannot move into a function and still behave the same."
)
REFACTORING_REFUSED = Code(
    "G6_E_REFACTORING_REFUSED",
    "The move, signature, deletion or inlining could change behaviour; see `reason`.",
)
EDIT_UNCHECKED = Code("G6_E_SYNTAX_EDIT_UNCHECKED", "An edit failed its own check, so it is not returned.")
RESOURCE_LIMIT = Code("G6_E_CODE_RESOURCE_LIMIT", "The source is too large or too deeply nested to process.")
ENCODING = Code(
    "G6_E_SYNTAX_ENCODING", "A file cannot be read, or written back, in the encoding that it declares."
)

EDIT_APPLIED = Code("G6_E_EDIT_APPLIED", "Every file of the edit was written, and the edit can be undone.")
EDIT_UNDONE = Code("G6_E_EDIT_UNDONE", "Every file of the edit is as it was before the edit.")
EDIT_EXPIRED = Code("G6_E_EDIT_EXPIRED", "No edit with that id is kept.")
EDIT_STALE = Code("G6_E_EDIT_STALE", "A file has changed since the edit was made, so nothing was written.")
EDIT_NOT_WRITTEN = Code("G6_E_EDIT_NOT_WRITTEN", "The edit could not be written whole, so none of it was.")
EDIT_INTERRUPTED = Code(
    "G6_E_EDIT_INTERRUPTED", "An edit was cut off halfway, and must be rolled back first."
)
EDITS_LISTED = Code("G6_E_EDITS_LISTED", "These are the journal's edits; their files were not looked at.")
