"""What `site.json` holds. Every value in a record is text, and is stored under its visible label."""

from typing import Annotated, Literal, Self

import pydantic
from pydantic import BaseModel, ConfigDict, model_validator

PORT = 8642
"""In every site's address. Only `g6 sites` listens on it: in an attempt, the browser's proxy is the site."""
ID = "ID"
ACCOUNT = "Account"
"""The column that says whose a private record is."""

Record = dict[str, str]
Tables = dict[str, list[Record]]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Field(_Part):
    """A list if it has `options`, a checkbox (`yes` or `no`) if `checkbox`, and otherwise a line of text."""

    label: str
    options: tuple[str, ...] = ()
    checkbox: bool = False
    pattern: str = ".+"
    rule: str = "This is required."
    """Shown when the value doesn't fit."""


class Step(_Part):
    title: str
    fields: tuple[Field, ...]


class Article(_Part):
    kind: Literal["article"] = "article"
    path: str
    title: str
    paragraphs: tuple[str, ...]


class Collection(_Part):
    """A paged table. Each record has a page of its own if there are `details`."""

    kind: Literal["collection"] = "collection"
    path: str
    title: str
    table: str
    columns: tuple[str, ...]
    page_size: int = pydantic.Field(default=10, gt=0)
    filters: tuple[str, ...] = ()
    searches: str | None = None
    """The column that the search box looks in. Nothing is listed until it is used."""
    details: tuple[str, ...] = ()
    links: dict[str, str] = {}
    """Details that hold the ID of another record, and the column of that record which is shown."""
    editable: tuple[Field, ...] = ()
    private: bool = False
    """Whether it needs a log-in, and shows only that account's records."""


class Form(_Part):
    """Adds a record to `table`, after its steps and a review."""

    kind: Literal["form"] = "form"
    path: str
    title: str
    table: str
    steps: tuple[Step, ...] = pydantic.Field(min_length=1)


Page = Annotated[Article | Collection | Form, pydantic.Field(discriminator="kind")]


class Site(_Part):
    format: Literal[1] = 1
    name: str = pydantic.Field(pattern=r"^[a-z0-9-]+$")
    title: str
    pages: tuple[Page, ...]
    tables: Tables
    passwords: dict[str, str] = {}
    secret: str
    """Keeps cookies and new records' IDs from being guessed."""

    @property
    def host(self) -> str:
        # Browsers resolve every name under `localhost` to loopback.
        return f"{self.name}.localhost:{PORT}"

    @property
    def address(self) -> str:
        return f"http://{self.host}/"

    def fresh_tables(self) -> Tables:
        return copied(self.tables)

    @model_validator(mode="after")
    def _pages_have_their_data(self) -> Self:
        for page in self.pages:
            if not isinstance(page, Article) and page.table not in self.tables:
                raise ValueError(f"the page {page.path} needs the table `{page.table}`")
            if isinstance(page, Collection):
                needed = {ID, *page.columns, *page.filters, *page.details}
                if any(needed - record.keys() for record in self.tables[page.table]):
                    raise ValueError(f"a record of `{page.table}` lacks one of {sorted(needed)}")
        return self


def copied(tables: Tables) -> Tables:
    return {name: [dict(record) for record in records] for name, records in tables.items()}
