"""Tells, from the oracle's facts, what a careful reader of a composed task looks at and concludes."""

from collections.abc import Iterator, Mapping, Sequence

from synth.composing import documents
from synth.composing.archive import register_path
from synth.composing.chain import Chain, Link
from synth.composing.composition import Assignment, Composition, Quarter
from synth.composing.documents import Filed, Issued
from synth.composing.handbook import Notice
from synth.composing.tables import MEMBERS, Row, Rows
from synth.composing.worlds.world import Facts, later
from synth.services.filesystem.reasoning import Inquiry, Reasoning


def narrate(composition: Composition) -> Reasoning:
    chain = composition.chain
    world = chain.facts.world
    if assignment := composition.assignment:
        inquiries = [
            *_finding_the_rules(composition, assignment),
            *_reading_the_period(composition, assignment),
        ]
        labelled = [
            ("The period", chain.links[0]),
            *_clauses(assignment.source, assignment.source_chain),
            *_clauses(assignment.main, chain),
        ]
    else:
        inquiries = [
            _reading(composition, f"I need every {world.noun}, so I'll see what there is.", [world.folder])
        ]
        labelled = [(f"Step {number}", link) for number, link in enumerate(chain.links, 1)]
    if paths := [register_path(name) for name in composition.registers]:
        inquiries.append(Inquiry(intent=f"The rules refer to {_as_code(paths)}.", files=paths))
    if unread := list(chain.delivery.files()):
        inquiries.append(Inquiry(intent=f"I'll have to add to {_as_code(unread)}.", files=unread))
    read = [path for inquiry in inquiries for path in inquiry.files]
    seen = {entry[world.key] for path in read for entry in composition.archive.entries.get(path, [])}
    findings = [
        planting.finding.format("; ".join(cases))
        for planting in composition.plantings
        if (cases := [case for name, case in sorted(planting.cases.items()) if name in seen])
    ]
    for label, link in labelled:
        working = link.step.working(link.before, chain.facts.registers)
        findings.append(" ".join(filter(None, [f"{label}:", working, _what_happens(link)])))
    findings.append(
        f"So the result is {_shown(chain.result.rows, chain.result.key, chain.delivered_columns)}."
    )
    inquiries[-1].finding = "\n\n".join(findings)
    return Reasoning(inquiries=inquiries)


def _as_code(paths: Sequence[str]) -> str:
    return ", ".join(f"`{path}`" for path in paths)


def _reading(composition: Composition, intent: str, folders: list[str]) -> Inquiry:
    prefixes = tuple(f"{folder}/" for folder in folders)
    files = sorted(path for path in composition.files if path.startswith(prefixes))
    return Inquiry(intent=intent, folders=folders, files=files)


def _clauses(filed: Filed, chain: Chain) -> list[tuple[str, Link]]:
    numbers = [number for number, _ in filed.procedure.in_force]
    return [(f"{filed.code}, clause {n}", link) for n, link in zip(numbers, chain.links[1:], strict=False)]


def _finding_the_rules(composition: Composition, assignment: Assignment) -> Iterator[Inquiry]:
    main, source = assignment.main, assignment.source
    yield Inquiry(intent="The task points to the README.", files=[documents.README])
    yield Inquiry(
        intent=f"The minutes decide nothing, so I'll leave them. The {main.title} should be in `handbook/`.",
        folders=["handbook"],
        files=[documents.GUIDE, documents.RECORD_RULES, documents.OWNERS, main.path],
        finding=f"The {main.title} is {main.code}, but the printed clauses may be out of date.",
    )
    notices = _reading(composition, "Any notice may bear on it, so I need them all.", ["notices"])
    notices.finding = _as_it_stands(main, assignment.papers.issued)
    yield notices
    yield Inquiry(
        intent=f"It takes a figure from {source.code}, so I need that procedure as well.",
        files=[source.path],
        finding=_as_it_stands(source, assignment.papers.issued),
    )


def _as_it_stands(filed: Filed, issued: Mapping[Notice, Issued]) -> str:
    own = sorted(filed.procedure.notices, key=lambda notice: issued[notice].number)
    verdicts = [f"- {issued[each].number} {_standing(each, own, issued)}." for each in own]
    clauses = [f"- {number}. {words}" for number, words in filed.procedure.in_force]
    return "\n".join([f"These notices bear on {filed.code}:", *verdicts, "", "So today it reads:", *clauses])


def _why_void(notice: Notice, others: Sequence[Notice], issued: Mapping[Notice, Issued]) -> str | None:
    paper = issued[notice]
    if not notice.by_owner:
        return f"was signed by {paper.signer} on {paper.signed}, when the owner was {paper.owner}"
    if notice.begins < 0:
        return f"is not in force until {paper.begins}"
    if notice.last_day:
        return f"had its last day on {paper.last_day}"
    for other in others:
        if other.withdraws is notice and not _why_void(other, others, issued):
            return f"is withdrawn by {issued[other].number}"
    return None


def _standing(notice: Notice, others: Sequence[Notice], issued: Mapping[Notice, Issued]) -> str:
    if reason := _why_void(notice, others, issued):
        return f"{reason}, so it doesn't count"
    if notice.withdraws:
        return f"counts, and withdraws {issued[notice.withdraws].number}"
    rivals = [each for each in others if each.clause == notice.clause and not _why_void(each, others, issued)]
    latest = min(rivals, key=lambda each: each.begins)
    if latest is not notice:
        return (
            f"counts from {issued[notice].begins}, but on clause {notice.clause} it gives way to "
            f"{issued[latest].number}, in force from {issued[latest].begins}"
        )
    return f"counts, and {'gives the words of' if notice.words else 'strikes out'} clause {notice.clause}"


def _reading_the_period(composition: Composition, assignment: Assignment) -> Iterator[Inquiry]:
    facts, quarter, entries = composition.chain.facts, assignment.quarter, composition.archive.entries
    world = facts.world
    months = sorted({path.split("/")[1] for path in entries})

    def folders(first: str, last: str) -> list[str]:
        return [f"{world.folder}/{month}" for month in months if first[:7] <= month <= last[:7]]

    filed_by = later(quarter.last, 28)
    intent = "Filing can lag by four weeks, so I need the period's folders and the one after them."
    yield _reading(composition, intent, folders(quarter.first, filed_by))
    earliest = _earliest_followed(facts, [*composition.chain.links, *assignment.source_chain.links], quarter)
    if earliest < quarter.first:
        intent = "Some `follows` lead to before the period, so I'll go back through the earlier folders."
        yield _reading(composition, intent, folders(earliest, later(quarter.first, -1)))
    if any(planting.filed_late for planting in composition.plantings):
        intent = "A new revision may be in any later month, so I'll look through those too."
        inquiry = _reading(composition, intent, folders(later(filed_by, 7), facts.today))
        if world.one_per_file:
            inquiry.intent += f" The names will show which files have the `{world.key}` of one that I need."
            inquiry.files = [
                path for path in inquiry.files if earliest <= entries[path][0]["date"] <= quarter.last
            ]
        yield inquiry


def _earliest_followed(facts: Facts, links: Sequence[Link], quarter: Quarter) -> str:
    """The date of the oldest record that a step reaches along `follows`, if that is before the period."""
    by_id = {row[facts.world.key]: row for row in facts.table.rows}
    earliest = quarter.first
    for link in links:
        for row in link.before.rows if facts.world.records in link.step.registers() else []:
            while row["follows"]:
                row = by_id[row["follows"]]
                earliest = min(earliest, row["date"])
    return earliest


def _named(row: Row, key: str, columns: Sequence[str]) -> str:
    """A row's key, with these of its fields."""
    fields = ", ".join(
        f"{name} {'empty' if row[name] == '' else row[name]}" for name in columns if name != key
    )
    return f"{row[key]} ({fields})" if fields else str(row[key])


def _shown(rows: Rows, key: str, columns: Sequence[str]) -> str:
    return ", ".join(_named(row, key, columns) for row in rows)


def _what_happens(link: Link) -> str:
    """What a step does to the rows, with the fields that decide it."""
    before, after = link.before, link.after
    added = [name for name in after.columns if name not in before.columns]
    if after.ungrouped and not before.ungrouped:
        measured = [name for name in link.used if name != after.key]
        lines = [
            f"- {row[after.key]}: {_shown(row[MEMBERS], before.key, measured)}, "
            f"so `{added[0]}` is {row[added[0]]}"
            for row in after.rows
        ]
        return "\n".join([f"There are {len(lines)} groups.", *lines])
    if before.ungrouped and not after.ungrouped:
        return f"These groups hold {_shown(after.rows, after.key, [])}."
    if added:
        values = "; ".join(
            f"{_named(row, before.key, link.used)} gets {', '.join(str(row[name]) for name in added)}"
            for row in after.rows
        )
        return f"For {_as_code(added)}, {values}."
    kept = {row[after.key] for row in after.rows}
    dropped = [row for row in before.rows if row[before.key] not in kept]
    if len(dropped) < len(kept):
        return f"Out go {_shown(dropped, before.key, link.used)}. That leaves {len(kept)} {after.nouns}."
    return f"{len(kept)} {after.nouns} stay: {_shown(after.rows, before.key, link.used)}."
