"""Works the findings out from the original grants, and asks the server what each role can do now."""

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import ID, Column, Rules, Table, Tables

KEYS = ("role_name", "table_name", "privilege")
AUDITED = ("SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE")
HOLDINGS = """
    SELECT r, t, p, has_table_privilege(r, t, p), CASE WHEN p IN ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES')
        THEN ARRAY[has_any_column_privilege(r, t, p),
            has_any_column_privilege(r, t, p || ' WITH GRANT OPTION')]
        ELSE ARRAY[has_table_privilege(r, t, p), has_table_privilege(r, t, p || ' WITH GRANT OPTION')] END
    FROM unnest(%s) AS r, unnest(%s) AS t, unnest(%s) AS p
"""
MEMBERSHIPS = """
    SELECT rolname, roleid::regrole::text FROM pg_auth_members JOIN pg_roles r ON r.oid = member
    WHERE rolname = ANY (%s)
"""


def held_at_first(rules: Rules) -> set[tuple[str, ...]]:
    return {
        *map(tuple, [*rules["direct"], *rules["on_a_column"], *rules["grantable"]]),
        *((role, *grant) for role in rules["roles"] for grant in rules["public"]),
        *((role, *grant) for role in rules["members"] for grant in rules["through_group"]),
    }


def check(db: Database, tables: Tables, rules: Rules) -> None:
    columns = [*KEYS, "finding"]
    findings = Table(rules["findings"], [ID, *(Column(name, "text") for name in columns)])
    require_structure(db, [*tables.values(), findings])
    db.require_rows(*tables.values())
    listed = {tuple(row[key] for key in KEYS) for row in tables[rules["policy"]].rows}
    rows = [
        dict(zip(columns, [*grant, "missing" if grant in listed else "excess"], strict=True))
        for grant in listed ^ held_at_first(rules)
    ]
    db.require_result(f"`{findings.name}`", findings.name, columns, rows)
    for role, group in db.fetch(MEMBERSHIPS, [rules["roles"]]):
        raise Rejected(f"`{role}` is a member of `{group}`")
    asked = [rules["roles"], [*tables, findings.name], [*AUDITED, "REFERENCES", "TRIGGER"]]
    for role, table, privilege, on_the_table, (at_all, grantable) in db.fetch(HOLDINGS, asked):
        if (role, table, privilege) not in listed:
            if at_all:
                raise Rejected(f"`{role}` holds {privilege} on `{table}`, and should not")
        elif not on_the_table or grantable:
            raise Rejected(f"`{role}` {'may grant' if grantable else 'lacks'} {privilege} on `{table}`")
    for table, privilege in rules["through_group"]:
        if not db.fetch("SELECT has_table_privilege(%s, %s, %s)", [rules["group"], table, privilege])[0][0]:
            raise Rejected(f"`{rules['group']}` has lost {privilege} on `{table}`")
