"""The form of one entry in the table of library facts."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

Named = Literal["name", "fields", "attributes", "parameters", "module"]
"""Which names of a definition: its own, its fields', its other attributes', its parameters', its module's."""
Case = Literal["same", "bare", "private", "lower", "snake", "upper", "constant", "kebab", "camel", "pascal"]
Result = Literal["instance", "pair", "query"]


@dataclass(frozen=True)
class LibraryFact:
    """What some classes or functions of a library do with a project's names.

    Whatever `reads` and `contracts` leave out is taken to be harmless. A library with no fact is suspected
    of everything. Patterns are `fnmatch` patterns of dotted names in which `()` stands for a call, such as
    `flask.Flask().route`, and the longest that matches wins.
    """

    name: str
    """Unique, and shown in replies: "a Django model"."""
    _: KW_ONLY
    bases: tuple[str, ...] = ()
    """Patterns of the base classes and metaclasses that it describes."""
    calls: tuple[str, ...] = ()
    """Patterns of the decorators, and of the functions that are handed a definition."""

    reads: tuple[Named, ...] = ()
    """Names that it reads, so that their spellings elsewhere in the project are uncertain."""
    contracts: Mapping[Named, str] = field(default_factory=dict)
    """Names that it shows to the outside, with what they are there: "a database column"."""
    named_by: tuple[str | int, ...] = ()
    """Keywords, positions and class attributes that give a name of their own, and so end a contract."""
    crossings: tuple[str, ...] = ()
    """Methods, attributes and dotted functions through which fields leave or enter the program as data.

    It also counts if the class defines or sets one."""
    crossings_if_known: tuple[str, ...] = ()
    """The same, for names so common that they count only on an object known to be the class's."""
    cases: tuple[Case, ...] = ("same",)
    affixes: tuple[str, ...] = ()
    """Other names that it makes from a name, as patterns around `{}`: `{}_id`."""
    uses: str | None = None
    """A regular expression of every attribute that the base defines or looks for. None: read its source."""
    reserved: Mapping[str, str] = field(default_factory=dict)
    """Regular expressions of field names that mean something else, each with the reason."""

    field_lists: tuple[str, ...] = ()
    """Calls, and attributes of the class or its `Meta`, whose strings name the class's fields."""
    name_lookups: tuple[str, ...] = ()
    """Functions whose first argument is the name of a decorated function, as in `url_for("home")`."""
    makes_constructor: bool = False
    """Whether the constructor takes the annotated fields as keywords."""
    routes: bool = False
    """Whether only a URL's placeholders, such as `<int:pk>`, and its own arguments fill parameters."""
    keyword_case: Case = "same"
    """How the constructor's keyword is made from a field's name."""
    mirrors: tuple[str, ...] = ()
    """Words in a subclass that make its fields read the same-named attributes of other objects."""
    passes_keywords: bool = False
    """Whether the keywords of these calls are the project's names, as in `Q(pages=1)`."""

    result: Result | None = None
    """What these calls give of the class that is, or has made, their first argument."""
    queries: tuple[str, ...] = ()
    """Class attributes that query for instances, and whose methods take fields as keywords."""
    methods: Mapping[str, Result] = field(default_factory=dict)
    """What methods give: those of its queries if it has any, and otherwise the class's own."""
    fixtures: Mapping[str, str] = field(default_factory=dict)
    """The standard class of each pytest fixture that it provides; "" for plain data."""

    loads: Mapping[str, str] = field(default_factory=dict)
    """Paths of modules that it finds by place, each with a regular expression of the globals it reads."""
    constant_loaders: tuple[str, ...] = ()
    """Names of the methods that copy the upper-case names of a class or a module, as `from_object` does."""
    history: tuple[str, ...] = ()
    """Paths of files that record past names, and so must keep them: migrations."""

    @property
    def packages(self) -> set[str]:
        return {pattern.partition(".")[0] for pattern in (*self.bases, *self.calls)}
