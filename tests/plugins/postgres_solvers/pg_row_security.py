import re

from .reading import read, translate

OWNED = "doc.owner_id = me.id"
SAME_TEAM = "doc.team_id = me.team_id"
SIGHTS = {
    r"they own it \(`owner_id`\)": OWNED,
    r"its `visibility` is `(\w+)`": "doc.visibility = '{}'",
    r"its `visibility` is `(\w+)` and its `team_id` is theirs": "doc.visibility = '{}' AND " + SAME_TEAM,
    r"their `role` is `(\w+)` and its `team_id` is theirs": "me.role = '{}' AND " + SAME_TEAM,
    r"a row of `(\w+)` that is not `revoked` names it \(`(\w+)`\) and them \(`(\w+)`\)": (
        "EXISTS (SELECT FROM {} s WHERE NOT s.revoked AND s.{} = doc.id AND s.{} = me.id)"
    ),
}


def solve(description, cursor):
    table = read(r"Turn on row-level security for `(\w+)`", description)
    users, setting = read(r"puts the user's `(\w+)\.id` in the setting `([\w.]+)`", description)
    bullets = read(r"at least one of these holds:\n((?: +- .+\n)+)", description)
    seen = " OR ".join(f"({translate(SIGHTS, bullet)})" for bullet in re.findall(r"- (.+)", bullets))
    read(
        r"insert exactly those rows whose `owner_id` is their own id and whose `team_id` is their team's",
        description,
    )
    insertable = f"{OWNED} AND {SAME_TEAM}"

    unlocked = r"( and that are not `locked`)?\."
    spares_locked = read(r"may update exactly the rows that they own" + unlocked, description)
    updatable = OWNED + (" AND NOT doc.locked" if spares_locked else "")
    if "Only a user whose" in description:
        pattern = r"`role` is `(\w+)` may delete, and exactly the rows that have their `team_id`"
        role, spares_locked = read(pattern + unlocked, description)
        deletable = f"me.role = '{role}' AND {SAME_TEAM}"
    else:
        spares_locked = read(r"may delete exactly the rows that they own" + unlocked, description)
        deletable = OWNED
    deletable += " AND NOT doc.locked" if spares_locked else ""

    def holds(condition):
        # Compared as text, so that a setting which is no number raises no error.
        return f"""EXISTS (SELECT FROM {users} me WHERE me.id::text = current_setting('{setting}', true)
            AND me.active AND ({condition.replace("doc.", f"{table}.")}))"""

    cursor.execute(f"""
        ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY sees ON {table} FOR SELECT USING ({holds(seen)});
        CREATE POLICY inserts ON {table} FOR INSERT WITH CHECK ({holds(insertable)});
        CREATE POLICY updates ON {table} FOR UPDATE USING ({holds(updatable)})
            WITH CHECK ({holds(insertable)});
        CREATE POLICY deletes ON {table} FOR DELETE USING ({holds(deletable)})""")
