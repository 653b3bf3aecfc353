"""A site's answer to one request. Pages are plain HTML forms and links, with no script."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from g6_synth_browser.site.model import ACCOUNT, ID, Article, Collection, Field, Form, Record, Site, Tables

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True)
class Request:
    target: str
    """The path, with its query."""
    cookie: str = ""
    posted: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Response:
    status: int
    html: str = ""
    location: str | None = None
    cookie: str | None = None


def respond(site: Site, tables: Tables, request: Request) -> Response:
    """A valid post changes `tables` in place."""
    return _Exchange(site, tables, request).response()


class _Exchange:
    def __init__(self, site: Site, tables: Tables, request: Request) -> None:
        self._site, self._tables, self._posted = site, tables, request.posted
        path, _, query = request.target.partition("?")
        self._path, self._query = unquote(path).rstrip("/"), dict(parse_qsl(query))
        cookies = request.cookie.split("; ")
        self._account = next((name for name in site.passwords if self._session_of(name) in cookies), None)

    def response(self) -> Response:
        if not self._path:
            return self._page("article", self._site.title, paragraphs=["Choose a page from the menu."])
        if self._site.passwords and self._path == "/login":
            return self._log_in()
        if self._site.passwords and self._path == "/logout":
            return Response(303, location="/login", cookie="session=")
        section, _, record_id = self._path[1:].partition("/")
        match next((page for page in self._site.pages if page.path == f"/{section}"), None):
            case Collection(private=True) if self._account is None:
                return Response(303, location="/login")
            case Collection() as page:
                return self._record(page, record_id) if record_id else self._listing(page)
            case Article() as page if not record_id:
                return self._page("article", page.title, paragraphs=page.paragraphs)
            case Form() as page if not record_id:
                return self._form(page)
        return self._not_found()

    def _log_in(self) -> Response:
        posted = self._posted or {}
        name = posted.get("Username", "").strip()
        if name in self._site.passwords and self._site.passwords[name] == posted.get("Password"):
            return Response(303, location="/", cookie=self._session_of(name))
        return self._page("login", "Log in", failed=self._posted is not None)

    def _listing(self, page: Collection) -> Response:
        records = self._visible(page)
        filters = [
            Field(label=name, options=sorted({each[name] for each in records})) for name in page.filters
        ]
        chosen = {name: self._query[name] for name in (*page.filters, "Search") if name in self._query}
        records = [
            each
            for each in records
            if all(each[name] == chosen.get(name, each[name]) for name in page.filters)
        ]
        words = chosen.get("Search", "").lower().split()
        if column := page.searches:
            records = [
                each for each in records if words and all(word in each[column].lower() for word in words)
            ]
        pages = max(1, -(-len(records) // page.page_size))
        numbers = {str(number): number for number in range(1, pages + 1)}
        if (number := numbers.get(self._query.get("page", "1"))) is None:
            return self._not_found()
        neighbours = {"Previous": number - 1, "Next": number + 1}
        return self._page(
            "listing",
            page.title,
            page=page,
            filters=filters,
            chosen=chosen,
            awaits_search=bool(page.searches and not words),
            records=records[(number - 1) * page.page_size : number * page.page_size],
            position=f"Page {number} of {pages}",
            neighbours={
                text: f"{page.path}?{urlencode({**chosen, 'page': other})}"
                for text, other in neighbours.items()
                if 1 <= other <= pages
            },
        )

    def _record(self, page: Collection, record_id: str) -> Response:
        by_id = {record[ID]: record for record in self._visible(page)}
        if not page.details or (record := by_id.get(record_id)) is None:
            return self._not_found()
        values, errors = record, {}
        if self._posted is not None:
            values = self._entered(page.editable)
            if not (errors := _errors(page.editable, values)):
                record.update(values)
        linked = {
            name: by_id[record[name]][shown] for name, shown in page.links.items() if record[name] in by_id
        }
        return self._page(
            "record",
            f"{page.title}: {record_id}",
            page=page,
            record=record,
            linked=linked,
            values=values,
            errors=errors,
            saved=self._posted is not None and not errors,
        )

    def _form(self, page: Form) -> Response:
        """Earlier steps travel in hidden fields, and each post checks them all again."""
        steps, posted = page.steps, self._posted or {}
        values = self._entered(field for step in steps for field in step.fields)
        stages = {str(number): number for number in range(len(steps) + 2)}
        wanted = stages.get(posted.get("stage", ""), 0)
        for number, step in enumerate(steps):
            errors = _errors(step.fields, values) if number < wanted else {}
            if errors or number == wanted:
                title = f"{page.title}, step {number + 1} of {len(steps)}: {step.title}"
                shown: dict[str, Any] = {"fields": step.fields, "stage": number, "errors": errors}
                return self._page("form", title, page=page, values=values, **shown)
        if wanted == len(steps):
            title = f"{page.title}: review"
            return self._page("form", title, page=page, values=values, fields=(), stage=wanted, errors={})
        records = self._tables[page.table]
        reference = self._sign(f"{page.table} {len(records)}")[:8].upper()
        records.append({ID: f"R-{reference}", **values})
        return self._page("article", "Submitted", paragraphs=[f"Your reference is R-{reference}."])

    def _entered(self, fields: Iterable[Field]) -> Record:
        posted = self._posted or {}
        return {
            field.label: ("yes" if posted.get(field.label) == "yes" else "no")
            if field.checkbox
            else " ".join(posted.get(field.label, "").split())
            for field in fields
        }

    def _visible(self, page: Collection) -> list[Record]:
        return [
            each for each in self._tables[page.table] if not page.private or each[ACCOUNT] == self._account
        ]

    def _session_of(self, account: str) -> str:
        return f"session={self._sign(account)}"

    def _sign(self, text: str) -> str:
        return hashlib.sha256(f"{self._site.secret} {text}".encode()).hexdigest()

    def _not_found(self) -> Response:
        return Response(404, self._page("article", "Not found", paragraphs=["There is no such page."]).html)

    def _page(self, template: str, title: str, **shown: Any) -> Response:
        page = _TEMPLATES.get_template(f"{template}.html")
        return Response(200, page.render(site=self._site, account=self._account, title=title, **shown))


def _errors(fields: Iterable[Field], values: Record) -> dict[str, str]:
    def fits(field: Field, value: str) -> bool:
        return value in field.options if field.options else bool(re.fullmatch(field.pattern, value, re.ASCII))

    return {field.label: field.rule for field in fields if not fits(field, values[field.label])}
