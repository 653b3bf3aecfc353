"""Validates arguments against a pydantic model or a JSON Schema, naming every bad field."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from g6.core.kernel import codes
from g6.core.kernel.models import BadCombination
from g6.core.kernel.results import Refusal
from g6.core.kernel.schema_validation import Compiled, FieldPath, compile_schema, unlisted_keys
from g6.core.kernel.schemas import Schema, property_names, wants_container
from g6.core.kernel.suggest import did_you_mean

_MOST_PROBLEMS_SHOWN = 100
_LONGEST_MESSAGE = 300
_IN_JSON_TERMS = {
    "model_type": "Input should be an object",
    "dict_type": "Input should be an object",
    "path_type": "Input should be a path, as text",
}


@dataclass(frozen=True)
class FieldProblem:
    path: FieldPath
    """Keys and indexes from the arguments down to the field; empty for the arguments as a whole."""
    kind: Literal["missing", "unknown", "type", "value", "combination"]
    message: str

    @property
    def field(self) -> str:
        return ".".join(map(str, self.path))

    def __str__(self) -> str:
        return f"`{self.field}`: {self.message}" if self.path else self.message


class InvalidArguments(Refusal):
    def __init__(self, problems: Sequence[FieldProblem]) -> None:
        shown = problems[:_MOST_PROBLEMS_SHOWN]
        rest = f" And {len(problems) - len(shown)} more." if len(problems) > len(shown) else ""
        listed = [{"field": problem.field, "message": problem.message} for problem in shown]
        super().__init__(
            codes.INPUT_VALIDATION, " ".join(map(str, shown)) + rest, fields={"problems": listed}
        )
        self.problems = problems


class Parameters(ABC):
    """The arguments that one op takes."""

    @property
    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def _validate(self, args: dict[str, Any]) -> Any: ...

    @property
    def usable_schema(self) -> Schema:
        """The schema without any part that is not valid JSON Schema."""
        return self.schema

    def unchecked(self, args: Mapping[str, Any]) -> list[FieldProblem]:
        """What validation passes in `args` without judging it."""
        return []

    def parse(self, args: object) -> Any:
        """The validated parameters. Raises `InvalidArguments`."""
        if not isinstance(args, Mapping):
            raise InvalidArguments([FieldProblem((), "type", f"Expected an object, got {_kind_of(args)}.")])
        try:
            return self._validate(dict(args))
        except InvalidArguments as invalid:
            named = {problem.path[0] for problem in invalid.problems if problem.path}
            decoded = dict(self._sent_as_json({name: args[name] for name in named if name in args}))
            if not decoded:
                raise
        return self._validate({**args, **decoded})

    def _sent_as_json(self, refused: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
        """Some MCP hosts send an object or array argument as a JSON string."""
        for name, value in refused.items():
            if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
                continue
            if wants_container(self.usable_schema.get("properties", {}).get(name), self.usable_schema):
                try:
                    yield name, json.loads(value)
                except (ValueError, RecursionError):
                    continue

    def _unknown(self, path: FieldPath) -> FieldProblem:
        schema = self.usable_schema
        known = schema.get("properties", {}) if len(path) == 1 else property_names(schema)
        return FieldProblem(path, "unknown", "Unknown field." + did_you_mean(str(path[-1]), known))


class ModelParameters(Parameters):
    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model
        self._adapters: dict[str, TypeAdapter[Any]] = {}

    @cached_property
    def schema(self) -> Schema:
        return self.model.model_json_schema()

    def parse_field(self, name: str, args: Mapping[str, Any]) -> Any:
        """One field's value, for when other arguments are not known yet. Raises `ValueError`."""
        field = self.model.model_fields[name]
        if name not in args:
            if field.is_required():
                raise ValueError(f"`{name}` is required")
            return field.get_default(call_default_factory=True)
        if name not in self._adapters:
            constrained: Any = Annotated[(field.annotation, *field.metadata, name)]
            self._adapters[name] = TypeAdapter(constrained)
        return self._adapters[name].validate_python(args[name])

    def _validate(self, args: dict[str, Any]) -> BaseModel:
        try:
            return self.model.model_validate(args)
        except ValidationError as error:
            problems = (self._problem(detail, args) for detail in error.errors(include_url=False))
            raise InvalidArguments(_one_for_each_field(problems)) from None

    def _problem(self, detail: ErrorDetails, args: dict[str, Any]) -> FieldProblem:
        path, kind, value = _path_in(args, detail["loc"]), detail["type"], detail["input"]
        if kind == "missing":
            return FieldProblem(
                (*_path_in(args, detail["loc"][:-1]), detail["loc"][-1]), "missing", "Required."
            )
        if kind == "extra_forbidden" and path:
            return self._unknown(path)
        message = detail["msg"].removeprefix("Value error, ").rstrip(".")
        message = _IN_JSON_TERMS.get(kind) or message[:1].upper() + message[1:]
        if isinstance(detail.get("ctx", {}).get("error"), BadCombination):
            return FieldProblem(path, "combination", f"{message}.")
        if kind.endswith("_type"):
            return FieldProblem(path, "type", f"{message}, got {_kind_of(value)}.")
        choices = re.findall(r"'([^']*)'", message) if kind in ("literal_error", "enum") else []
        hint = did_you_mean(value, choices) if isinstance(value, str) else ""
        return FieldProblem(path, "value", f"{message}.{hint}")


class SchemaParameters(Parameters):
    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @property
    def schema(self) -> Schema:
        return self._schema

    @cached_property
    def _compiled(self) -> Compiled:
        return compile_schema(self.schema)

    @property
    def usable_schema(self) -> Schema:
        return self._compiled.usable

    def unchecked(self, args: Mapping[str, Any]) -> list[FieldProblem]:
        unlisted = "The op's schema does not list this key, so the op may ignore it."
        problems = [
            FieldProblem(path, "unknown", unlisted) for path, close in self._unlisted(args) if not close
        ]
        if ignored := self._compiled.ignored:
            message = f"The op's schema is invalid at {', '.join(ignored)}, so that part is not checked."
            problems.append(FieldProblem((), "value", message))
        return problems

    def _unlisted(self, args: Mapping[str, Any]) -> Iterator[tuple[FieldPath, str | None]]:
        return unlisted_keys(args, [self.usable_schema], self.usable_schema)

    def _validate(self, args: dict[str, Any]) -> dict[str, Any]:
        try:
            errors = list(self._compiled.validator.iter_errors(args))
        except ValueError as error:
            raise InvalidArguments(
                [FieldProblem((), "type", f"The arguments are not JSON: {error}.")]
            ) from None
        problems = [problem for error in errors for problem in self._problems(error)]
        reported = {problem.path for problem in problems}
        # A server ignores a misspelt key, so `dry_run` for `dryRun` would act for real.
        problems += [
            FieldProblem(path, "unknown", f"Unknown field. Did you mean `{close}`?")
            for path, close in self._unlisted(args)
            if close and path not in reported
        ]
        if problems:
            raise InvalidArguments(_one_for_each_field(problems))
        return args

    def _problems(self, error: Any) -> list[FieldProblem]:
        path, rule, value = tuple(error.instance_path), error.kind, error.instance
        message = f"{error.message[-_LONGEST_MESSAGE:]}."
        match rule.name:
            case "required":
                return [FieldProblem((*path, rule.property), "missing", "Required.")]
            case "additionalProperties":
                return [self._unknown((*path, name)) for name in rule.unexpected]
            case "type":
                wanted = " or ".join(rule.types)
                return [
                    FieldProblem(path, "type", f"Input should be of type {wanted}, got {_kind_of(value)}.")
                ]
            case "enum" if isinstance(value, str):
                hint = did_you_mean(value, (choice for choice in rule.options if isinstance(choice, str)))
                return [FieldProblem(path, "value", message + hint)]
            case _:
                return [FieldProblem(path, "value", message)]


def _path_in(value: Any, location: FieldPath) -> FieldPath:
    """The location without the labels that pydantic adds for the members of a union."""
    path = []
    for step in location:
        is_key = isinstance(value, Mapping) and step in value
        is_index = isinstance(value, list | tuple) and isinstance(step, int) and step < len(value)
        if is_key or is_index:
            path.append(step)
            value = value[step]
    return tuple(path)


def _one_for_each_field(problems: Iterable[FieldProblem]) -> list[FieldProblem]:
    """A union fails once for each member; the member that matched furthest says most."""
    by_path: dict[FieldPath, FieldProblem] = {}
    for problem in dict.fromkeys(problems):
        if earlier := by_path.get(problem.path):
            kind = earlier.kind if earlier.kind == problem.kind else "value"
            problem = FieldProblem(problem.path, kind, f"{earlier.message} Or: {problem.message}")
        by_path[problem.path] = problem
    entered = {path[:length] for path in by_path for length in range(1, len(path))}
    return [problem for problem in by_path.values() if problem.kind != "type" or problem.path not in entered]


def _kind_of(value: object) -> str:
    return "null" if value is None else type(value).__name__
