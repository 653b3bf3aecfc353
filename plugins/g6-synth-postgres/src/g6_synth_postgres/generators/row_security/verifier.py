"""Acts as each user in turn, through a role that exists only inside the check's transaction."""

import secrets
from collections.abc import Iterator, Sequence

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import Row, Rules, Table, Tables

NEW_ID = 900_001
NOBODY: Row = {"id": None, "team_id": None, "role": None, "active": False}


def leads(user: Row, row: Row, rules: Rules) -> bool:
    return bool(user["role"] == rules["lead"] and user["team_id"] == row["team_id"])


def may_read(user: Row, row: Row, shares: Sequence[Row], rules: Rules) -> bool:
    reasons = [
        row["owner_id"] == user["id"],
        row["visibility"] == rules["open"],
        row["visibility"] == "team" and row["team_id"] == user["team_id"],
        rules["leads"] and leads(user, row, rules),
        any(s["shared_id"] == row["id"] and s["user_id"] == user["id"] and not s["revoked"] for s in shares),
    ]
    return user["active"] and any(reasons)


def may_store(user: Row, row: Row) -> bool:
    return bool(user["active"] and row["owner_id"] == user["id"] and row["team_id"] == user["team_id"])


def may_update(user: Row, row: Row) -> bool:
    return bool(user["active"] and row["owner_id"] == user["id"] and not row.get("locked"))


def may_delete(user: Row, row: Row, rules: Rules) -> bool:
    as_lead = user["active"] and leads(user, row, rules) and not row.get("locked")
    return bool(as_lead) if rules["leads_delete"] else may_update(user, row)


def writes(
    user: Row, users: Sequence[Row], table: Table, rules: Rules
) -> Iterator[tuple[str, Row, list[Row]]]:
    """Statements, their parameters and the rows they should leave.

    None has a WHERE, which would bring in the policy for reading and so hide a lax one for writing.
    """
    rows = list(table.rows)
    author = user if user["id"] else users[0]
    colleague = next(each for each in users if each["team_id"] == author["team_id"] and each is not author)
    other_team = next(each["team_id"] for each in users if each["team_id"] != author["team_id"])
    changes: list[Row] = [
        {"visibility": rules["open"]},
        {"owner_id": colleague["id"]},
        {"team_id": other_team},
    ]
    if "locked" in rows[0]:
        changes.append({"locked": True})
    for change in changes:
        new = rows[0] | {"id": NEW_ID, "owner_id": author["id"], "team_id": author["team_id"]} | change
        insert = f"INSERT INTO {table.name} ({', '.join(new)}) VALUES ({', '.join(['%s'] * len(new))})"
        yield insert, new, [*rows, new] if may_store(user, new) else rows
        allowed = all(may_store(user, row | change) for row in rows if may_update(user, row))
        updated = [row | change if allowed and may_update(user, row) else row for row in rows]
        yield f"UPDATE {table.name} SET {next(iter(change))} = %s", change, updated
    # Making oneself the owner passes WITH CHECK, so only the policy's USING clause can stop it.
    takeover = {"owner_id": author["id"], "team_id": author["team_id"]}
    yield f"UPDATE {table.name} SET owner_id = %s, team_id = %s", takeover, rows
    yield f"DELETE FROM {table.name}", {}, [row for row in rows if not may_delete(user, row, rules)]


def act_as(db: Database, role: str, setting: str | None, tables: Tables, rules: Rules) -> None:
    table, users = tables[rules["table"]], tables[rules["users"]].rows
    shares = tables["shares"].rows if rules["shares"] else []
    user = next((each for each in users if str(each["id"]) == setting), NOBODY)
    when = f"with {rules['setting']} {'unset' if setting is None else f'= {setting!r}'}, "
    if setting is not None:
        db.cursor.execute("SELECT set_config(%s, %s, true)", [rules["setting"], setting])
    with db.trial():
        db.cursor.execute(f"SET LOCAL ROLE {role}")
        visible = [row for row in table.rows if may_read(user, row, shares, rules)]
        db.require_result(f"{when}`{table.name}`", table.name, ["id"], visible)
    for statement, values, expected in writes(user, users, table, rules):
        shown = db.cursor.mogrify(statement, list(values.values())).decode()
        with db.trial():
            error = db.attempt(f"SET LOCAL ROLE {role}; {shown}; RESET ROLE")
            outcome = f"was refused ({error})" if error else "ran"
            db.require_rows(table._replace(rows=expected), when=f"{when}after `{shown}` {outcome}, ")


def rehired(db: Database, tables: Tables, rules: Rules) -> Tables:
    """The inactive user returns in the other role, and every share is revoked or restored."""
    users, user_id = tables[rules["users"]], rules["inactive_id"]
    was_lead = any(row["id"] == user_id and row["role"] == rules["lead"] for row in users.rows)
    change = {"active": True, "role": "member" if was_lead else rules["lead"]}
    db.cursor.execute(
        f"UPDATE {users.name} SET active = %s, role = %s WHERE id = %s", [*change.values(), user_id]
    )
    changed = [users._replace(rows=[row | change if row["id"] == user_id else row for row in users.rows])]
    if shares := tables.get("shares"):
        db.cursor.execute("UPDATE shares SET revoked = NOT revoked")
        changed.append(shares._replace(rows=[row | {"revoked": not row["revoked"]} for row in shares.rows]))
    return tables | {table.name: table for table in changed}


def check(db: Database, tables: Tables, rules: Rules) -> None:
    secured, role = rules["table"], f"g6_check_{secrets.token_hex(8)}"
    require_structure(db, tables.values(), secured=secured)
    db.cursor.execute(
        f"ALTER TABLE {secured} NO FORCE ROW LEVEL SECURITY;"
        f"CREATE ROLE {role}; GRANT {role} TO CURRENT_USER; GRANT USAGE ON SCHEMA {db.schema} TO {role};"
        f"GRANT SELECT ON {', '.join(tables)} TO {role}; GRANT INSERT, UPDATE, DELETE ON {secured} TO {role}"
    )
    db.require_rows(*tables.values())
    # The unset case comes first, since a custom setting can't be unset again within a session.
    for setting in [None, "", str(NEW_ID), *(str(user["id"]) for user in tables[rules["users"]].rows)]:
        act_as(db, role, setting, tables, rules)
    try:
        act_as(db, role, str(rules["inactive_id"]), rehired(db, tables, rules), rules)
    except Rejected as rejection:
        raise Rejected(f"once the inactive user has returned in another role, {rejection}") from None
