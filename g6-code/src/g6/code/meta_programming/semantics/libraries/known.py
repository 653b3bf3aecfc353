"""The table of library facts."""

from dataclasses import replace

from g6.code.meta_programming.semantics.libraries.facts import LibraryFact, Result


def _in(packages: str, names: str) -> tuple[str, ...]:
    """Patterns for these names, wherever in the packages they are imported from."""
    return tuple(
        f"{p}{path}.{name}" for p in packages.split() for path in ("", ".*") for name in names.split()
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _giving(result: Result, methods: str) -> dict[str, Result]:
    return dict.fromkeys(methods.split(), result)


_PRIVATE = {"_.*": "a name with a leading underscore is no field"}

_ENUM = LibraryFact(
    "an enum",
    bases=("enum.*",),
    reads=("fields",),
    crossings=("_generate_next_value_",),
    crossings_if_known=_words("name _name_ __members__ _member_names_ __getitem__"),
    reserved={r"_[^_](.*[^_])?_|__.*": "such a name is reserved, or is no member"},
)
_STANDARD = (
    _ENUM,
    replace(
        _ENUM,
        name="a string enum",
        bases=("enum.StrEnum",),
        crossings_if_known=(*_ENUM.crossings_if_known, "enum.auto"),
        cases=("same", "lower"),
    ),
    LibraryFact(
        "a dataclass",
        calls=("dataclasses.dataclass",),
        crossings=("dataclasses.asdict",),
        crossings_if_known=("dataclasses.fields", "__dataclass_fields__", "__annotations__"),
        makes_constructor=True,
    ),
    LibraryFact(
        "a named tuple",
        bases=("typing.NamedTuple",),
        reads=("fields",),
        crossings=("_asdict",),
        crossings_if_known=("_fields",),
        makes_constructor=True,
        reserved={"_.*": "a field may not start with an underscore"},
    ),
    LibraryFact(
        "a typed dict",
        bases=("typing.TypedDict",),
        reads=("fields",),
        crossings_if_known=_words(
            "json.dump json.dumps json.load json.loads tomllib.load tomllib.loads json ** keys items"
        ),
        makes_constructor=True,
    ),
    LibraryFact(
        "pickle",
        calls=("pickle.dump", "pickle.dumps"),
        contracts={
            "fields": "a key in stored data",
            "name": "a name in stored data",
            "module": "a name in stored data",
        },
    ),
    LibraryFact("JSON", calls=("json.dump", "json.dumps"), contracts={"fields": "a JSON key"}),
    LibraryFact(
        "argparse",
        calls=("argparse.*.parse_*args",),
        contracts={"fields": "an option's name"},
        cases=("same", "kebab"),
    ),
)

_ATTRS = (
    LibraryFact("attrs", calls=("attr.*", "attrs.*")),
    LibraryFact("an attrs copy", calls=_in("attr attrs", "evolve"), result="instance"),
    LibraryFact(
        "an attrs class",
        calls=_in("attr attrs", "define frozen mutable s attrs attributes dataclass"),
        named_by=("alias",),
        crossings=("attr.asdict", "attrs.asdict"),
        crossings_if_known=("attr.fields", "attrs.fields", "attr.fields_dict", "attrs.fields_dict"),
        makes_constructor=True,
        keyword_case="bare",
    ),
)

_MODEL = LibraryFact(
    "a pydantic model",
    bases=_in("pydantic", "BaseModel RootModel GenericModel"),
    calls=("pydantic.dataclasses.dataclass",),
    reads=("fields",),
    crossings=_words(
        "model_dump model_dump_json model_validate model_validate_json model_validate_strings "
        "model_json_schema schema_json parse_obj parse_raw parse_file from_orm alias_generator"
    ),
    crossings_if_known=("dict", "json", "schema", "model_fields", "__fields__"),
    makes_constructor=True,
    uses=r"model_\w+|dict|json|copy|schema|schema_json|parse_(obj|raw|file)|validate|construct|from_orm|Config",
    reserved=_PRIVATE,
    field_lists=_words("field_validator field_serializer validator"),
    mirrors=("from_attributes", "orm_mode"),
    methods=_giving(
        "instance",
        "model_validate model_validate_json model_validate_strings model_copy model_construct "
        "copy parse_obj parse_raw parse_file construct from_orm",
    ),
)
_PYDANTIC = (
    LibraryFact(
        "pydantic", calls=("pydantic.*", "pydantic_core.*", "pydantic_settings.*", "annotated_types.*")
    ),
    _MODEL,
    replace(
        _MODEL,
        name="pydantic settings",
        bases=_in("pydantic pydantic_settings", "BaseSettings"),
        calls=(),
        contracts={"fields": "an environment variable"},
        named_by=("alias", "validation_alias", "env"),
        cases=("same", "upper", "kebab"),
        affixes=("*_{}",),
        uses=f"{_MODEL.uses}|settings_customise_sources|cli_cmd",
    ),
    LibraryFact(
        "a pydantic adapter",
        calls=_in("pydantic", "TypeAdapter parse_obj_as parse_raw_as"),
        contracts={"fields": "a key in data"},
    ),
    LibraryFact(
        "a computed field",
        calls=_in("pydantic", "computed_field"),
        contracts={"name": "a key in data"},
        named_by=("alias",),
    ),
)

_DJANGO_MODEL = LibraryFact(
    "a Django model",
    bases=("django.db.models.Model", "django.db.models.base.Model"),
    uses=r"a?(save|delete|refresh_from_db)|save_base|check|(full_)?clean|clean_fields|from_db|pk|objects|Meta"
    r"|get_(absolute_url|constraints|deferred_fields|\w+_display|(next|previous)_\w+)|natural_key|DoesNotExist"
    r"|validate_(constraints|unique)|(date|unique)_error_message|serializable_value|prepare_database_save"
    r"|MultipleObjectsReturned|_(meta|state|(default|base)_manager|do_(insert|update)|save_(table|parents))",
    contracts={
        "fields": "a database column, so the project then needs a migration (`manage.py makemigrations`)",
        "name": "a table's, a permission's and a default template's name, so the project then needs a "
        "migration (`manage.py makemigrations`)",
    },
    reads=("attributes",),
    cases=("same", "lower"),
    affixes=_words(
        "{}_id {}_set {}_ptr {}_ptr_id get_{}_display get_*_by_{} clean_{} validate_{} "
        "add_{} change_{} delete_{} view_{} {}_list {}_detail {}_form"
    ),
    reserved={r".*__.*|.*_|pk": "a field may not be `pk`, hold `__` or end in `_`"},
    field_lists=_words(
        "ordering unique_together index_together get_latest_by order_with_respect_to fields exclude "
        "Index UniqueConstraint"
    ),
    queries=("objects", "_default_manager", "_base_manager"),
    methods=_giving("instance", "get first last create latest earliest")
    | _giving("pair", "get_or_create update_or_create")
    | _giving(
        "query",
        "all none filter exclude order_by reverse distinct annotate alias select_related "
        "prefetch_related select_for_update only defer using",
    ),
)
_DJANGO = (
    LibraryFact(
        "Django",
        bases=("django.*",),
        calls=("django.*",),
        loads={
            "*/management/commands/*.py": "Command",
            "*/templatetags/*.py": "register",
            "*/migrations/*.py": "Migration",
            "*/models.py": "",
            "*/models/__init__.py": "",
            "*/admin.py": "",
            "*/apps.py": "",
            "*urls.py": r"urlpatterns|app_name|handler\d+",
            "*settings*.py": r"[A-Z][A-Z\d_]*",
            "*[aw]sgi.py": "application",
        },
        history=("*/migrations/*.py",),
    ),
    _DJANGO_MODEL,
    replace(
        _DJANGO_MODEL,
        name="a Django app's model",
        bases=("django.*.models.*Model", "django.*.models.Abstract*", "django.*.models.*Mixin"),
        uses=None,
    ),
    replace(
        _ENUM,
        name="Django choices",
        bases=("django.db.models.*Choices",),
        crossings_if_known=("label", "name"),
    ),
    LibraryFact(
        "a Django form",
        bases=("django.*forms.*Form",),
        contracts={"fields": "the name of an HTML form's field"},
        reads=("attributes",),
        affixes=("clean_{}", "id_{}"),
        mirrors=("model",),
    ),
    LibraryFact(
        "a Django view or admin",
        bases=("django.*View", "django.*views.*Mixin", "django.contrib.admin.*"),
        routes=True,
        reads=("fields", "attributes"),
    ),
    LibraryFact(
        "a Django relation",
        calls=("django.db.models.*ForeignKey", "django.db.models.*OneToOneField"),
        result="instance",
    ),
    LibraryFact("a Django many-to-many", calls=("django.db.models.*ManyToManyField",), result="query"),
    LibraryFact(
        "a Django shortcut",
        calls=("django.shortcuts.get_object_or_404",),
        result="instance",
        passes_keywords=True,
    ),
    LibraryFact(
        "a Django lookup",
        calls=("django.db.models.*Q", "django.db.models.*When", "django.shortcuts.*"),
        passes_keywords=True,
    ),
    LibraryFact("a Django URL", calls=_in("django", "path re_path url"), reads=("parameters",), routes=True),
    LibraryFact(
        "a Django signal",
        calls=("django.dispatch.*", "django.*signals.*.connect"),
        contracts={"parameters": "a keyword that the signal sends"},
    ),
    LibraryFact(
        "a Django template tag",
        calls=("django.template.*Library()*",),
        reads=("name", "parameters"),
        named_by=("name",),
    ),
    LibraryFact("a Django admin action", calls=("django.contrib.admin.action",), reads=("name",)),
)

_TABLE = LibraryFact(
    "a SQLAlchemy model",
    bases=(
        *_in("sqlalchemy", "DeclarativeBase DeclarativeBaseNoMeta MappedAsDataclass declarative_base()"),
        "sqlalchemy.*.generate_base()",
    ),
    reads=("name", "attributes"),
    contracts={"fields": "a database column, so the project then needs a migration"},
    named_by=(0, "name"),
    uses="metadata|registry|type_annotation_map",
    reserved={"metadata|registry": "SQLAlchemy keeps that name for itself"},
    field_lists=("validates",),
    history=("*/versions/*.py",),
)
_SQLALCHEMY = (
    LibraryFact("SQLAlchemy", calls=("sqlalchemy.*", "flask_sqlalchemy.*")),
    _TABLE,
    replace(
        _TABLE,
        name="a Flask-SQLAlchemy model",
        bases=("flask_sqlalchemy.*.Model",),
        contracts={**_TABLE.contracts, "name": "a table's name, so the project then needs a migration"},
        named_by=(*_TABLE.named_by, "__tablename__"),
        cases=("same", "snake"),
        uses=f"{_TABLE.uses}|query|query_class",
        queries=("query",),
        methods=_giving("instance", "get get_or_404 first first_or_404 one one_or_none")
        | _giving("query", "all filter filter_by order_by limit offset options"),
    ),
    LibraryFact(
        "an enum column", calls=_in("sqlalchemy flask_sqlalchemy", "Enum"), contracts={"fields": "stored"}
    ),
    LibraryFact(
        "Alembic",
        calls=("alembic.*",),
        loads={
            "*/versions/*.py": r"(up|down)grade\w*|(down_)?revision|branch_labels|depends_on",
            "*/env.py": "",
        },
    ),
)

_ROUTES = "route get post put patch delete head options websocket"
_COMMAND = LibraryFact(
    "a click command",
    calls=("click.*command", "click.*group", "click.*.add_command", "flask.*.cli.*", "flask.cli.*"),
    contracts={"name": "a command's name"},
    reads=("parameters",),
    named_by=(0, "name"),
    cases=("same", "kebab", "upper"),
)
_WEB = (
    LibraryFact("Flask", calls=("flask.*", "werkzeug.*")),
    LibraryFact(
        "a Flask view",
        calls=tuple(f"flask.*().{name}" for name in f"{_ROUTES} add_url_rule".split()),
        reads=("name", "parameters"),
        named_by=("endpoint",),
        routes=True,
        name_lookups=("url_for",),
    ),
    LibraryFact(
        "a Flask template function",
        calls=("flask.*().*template_*",),
        reads=("name", "parameters"),
        named_by=(0, "name"),
    ),
    LibraryFact(
        "Flask's settings",
        calls=("flask.*.from_object",),
        contracts={"fields": "a setting's name"},
        constant_loaders=_words("from_object from_pyfile from_envvar config_from_object"),
    ),
    LibraryFact("Flask's JSON", calls=_in("flask", "jsonify dumps"), contracts={"fields": "a JSON key"}),
    LibraryFact("a Flask call", calls=_in("flask", "url_for"), passes_keywords=True),
    LibraryFact("FastAPI", calls=("fastapi.*", "starlette.*")),
    LibraryFact(
        "a FastAPI route",
        calls=(
            *(f"fastapi.*().{name}" for name in f"{_ROUTES} api_route add_api_route".split()),
            *_in("fastapi", "Depends Security jsonable_encoder"),
        ),
        reads=("name",),
        contracts={"parameters": "a query parameter, header or JSON key", "fields": "a JSON key"},
        named_by=("name", "alias", "Depends", "Security"),
        name_lookups=("url_for", "url_path_for"),
        cases=("same", "kebab"),
    ),
    LibraryFact("click", calls=("click.*",)),
    _COMMAND,
    replace(
        _COMMAND,
        name="a click option",
        calls=_in("click", "option argument *_option"),
        contracts={},
    ),
    LibraryFact("a click choice", calls=_in("click", "Choice"), contracts={"fields": "an option's value"}),
)

_TESTING = (
    LibraryFact(
        "pytest",
        calls=("pytest.*", "_pytest.*", "pytest_asyncio.*", "mock.*", "hypothesis.*", "freezegun.*"),
        fixtures={
            "tmp_path": "pathlib.Path",
            "tmpdir": "",
            "tmp_path_factory": "",
            "capsys": "",
            "capfd": "",
        },
        loads={"*/conftest.py": r"pytest_plugins|collect_ignore(_glob)?", "*test*.py": "pytestmark"},
    ),
)

FACTS = (*_STANDARD, *_ATTRS, *_PYDANTIC, *_DJANGO, *_SQLALCHEMY, *_WEB, *_TESTING)
