import re

from .reading import read, read_optional, rows

TABLES = (
    "SELECT oid, relname, relacl FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"
)
GRANTS = f"""
    WITH tables AS ({TABLES}), acls AS (
        SELECT relname, '' AS columns, relacl AS acl FROM tables
        UNION ALL
        SELECT relname, '(' || attname || ')', attacl FROM tables JOIN pg_attribute ON attrelid = tables.oid)
    SELECT relname, columns, privilege_type, is_grantable
    FROM acls, aclexplode(acl) WHERE grantee = %s::regrole"""


def solve(description, cursor):
    policy = read(r"`(\w+)` lists each privilege that a role should hold on a table", description)
    findings = read(r"Before you change any privilege, create `(\w+)`", description)
    privileges = re.findall(
        r"`(\w+)`", read(r"each table that exists now, and each of (.+), spelt so", description)
    )
    spared = read_optional(
        "is not audited", r"The role `(\w+)` is not audited .* by name must stay", description
    )
    listed = set(rows(cursor, f"SELECT role_name, table_name, privilege FROM {policy}"))
    roles = sorted({role for role, _, _ in listed})

    held = rows(
        cursor,
        f"""SELECT role, relname, privilege FROM unnest(%s) role, ({TABLES}) tables, unnest(%s) privilege
        WHERE CASE WHEN privilege IN ('DELETE', 'TRUNCATE') THEN has_table_privilege(role, oid, privilege)
            ELSE has_any_column_privilege(role, oid, privilege) END""",
        roles,
        privileges,
    )
    cursor.execute(f"""
        CREATE TABLE {findings} (
            id serial PRIMARY KEY, role_name text NOT NULL, table_name text NOT NULL, privilege text NOT NULL,
            finding text NOT NULL)""")
    for entry in sorted(listed.symmetric_difference(held)):
        finding = "missing" if entry in listed else "excess"
        cursor.execute(f"INSERT INTO {findings} VALUES (DEFAULT, %s, %s, %s, %s)", (*entry, finding))

    memberships = "SELECT roleid::regrole::text FROM pg_auth_members WHERE member = %s::regrole"
    for role in roles:
        for (group,) in rows(cursor, memberships, role):
            cursor.execute(f"REVOKE {group} FROM {role} CASCADE")
    # A cascade may take grants from the spared role, so it loses them all and is given them back.
    kept = rows(cursor, GRANTS, spared) if spared else []
    grantees = ", ".join(filter(None, ["PUBLIC", *roles, spared]))
    cursor.execute(f"REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {grantees} CASCADE")
    for table, columns, privilege, grantable in kept:
        cursor.execute(
            f"GRANT {privilege} {columns} ON {table} TO {spared} {'WITH GRANT OPTION' if grantable else ''}"
        )
    for role, table, privilege in listed:
        cursor.execute(f"GRANT {privilege} ON {table} TO {role}")
