"""What the solvers share: reading a description, and looking at the database."""

import re


def read(pattern, description):
    """The pattern's group, or its groups if it has several. A missing sentence is an error."""
    match = re.search(pattern, description)
    if match is None:
        raise ValueError(f"The description has nothing like {pattern!r}")
    return match[1] if len(match.groups()) == 1 else match.groups()


def read_optional(cue, pattern, description):
    """A rule that only some tasks have: None without the cue, and an error if it is worded in a new way."""
    return read(pattern, description) if cue in description else None


def choose(meanings, description):
    """The meaning of the one phrase that the description uses."""
    found = [meaning for phrase, meaning in meanings.items() if phrase in description]
    if len(found) != 1:
        raise ValueError(f"The description should have exactly one of {list(meanings)}")
    return found[0]


def sql_list(text):
    """The backquoted words of the text, as a list of SQL strings."""
    return ", ".join(f"'{word}'" for word in re.findall(r"`([^`]+)`", text))


def rows(cursor, query, *values):
    cursor.execute(query, values or None)
    return cursor.fetchall()


def foreign_keys(cursor):
    """Each foreign key, as (table, column, table referred to)."""
    return rows(
        cursor,
        """SELECT conrelid::regclass::text, attname, confrelid::regclass::text
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
        WHERE contype = 'f' AND connamespace = 'public'::regnamespace""",
    )


def link(cursor, table, parent):
    """The only column of the table that refers to the parent."""
    [column] = [
        column for source, column, target in foreign_keys(cursor) if (source, target) == (table, parent)
    ]
    return column


def parent_of(cursor, table, column):
    [parent] = [target for source, name, target in foreign_keys(cursor) if (source, name) == (table, column)]
    return parent


def translate(conditions, bullet):
    """The SQL for the pattern that the whole bullet matches, filled with its groups."""
    for pattern, condition in conditions.items():
        if match := re.fullmatch(pattern, bullet):
            return condition.format(*match.groups())
    raise ValueError(f"Unknown condition: {bullet}")
