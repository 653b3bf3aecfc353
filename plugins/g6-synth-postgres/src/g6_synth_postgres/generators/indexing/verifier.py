"""Asks the planner about each query, with one index at a time."""

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import Rules, Tables

INDEXES = """
    SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid, 1, true),
        amname = 'btree' AND indisvalid AND NOT indisunique AND indpred IS NULL
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
    WHERE indrelid = %s::regclass AND NOT indisprimary ORDER BY 1
"""
PLANNER = """
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;
    SET LOCAL enable_incremental_sort = off; SET LOCAL enable_indexscan = on;
    SET LOCAL max_parallel_workers_per_gather = 0
"""


def serves(db: Database, query: str, others: list[str]) -> bool:
    with db.trial():
        db.cursor.execute(PLANNER + "".join(f"; DROP INDEX {name}" for name in others))
        plan = db.fetch(f"EXPLAIN (FORMAT JSON) {query}")[0][0][0]["Plan"]
    scan = plan["Plans"][0] if plan["Node Type"] == "Limit" else plan
    return scan["Node Type"] in ("Index Scan", "Index Only Scan") and "Filter" not in scan


def check(db: Database, tables: Tables, rules: Rules) -> None:
    require_structure(db, tables.values())
    db.require_rows(*tables.values())
    indexes = db.fetch(INDEXES, [rules["table"]])
    if len(indexes) > rules["budget"]:
        raise Rejected(f"`{rules['table']}` has {len(indexes)} indexes, and may have {rules['budget']}")
    for name, _, is_ordinary in indexes:
        if not is_ordinary:
            raise Rejected(f"`{name}` is not an ordinary, valid B-tree index")
    for equal, query in rules["queries"]:
        candidates = [name for name, first_key, _ in indexes if first_key == equal]
        if not any(serves(db, query, [row[0] for row in indexes if row[0] != name]) for name in candidates):
            raise Rejected(f"no index serves `{query}`")
