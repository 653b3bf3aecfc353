"""Reading the files that a request names, which gives the request as if their content had been typed in."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from g6.code.adapt_library_synthesizer import codes, formats
from g6.code.adapt_library_synthesizer.contract.params import DEFAULT_KIND, CheckParams, OracleParams
from g6.code.adapt_library_synthesizer.file_maps import MAX_FILE_BYTES
from g6.code.adapt_library_synthesizer.ops import preconditions as need
from g6.code.adapt_library_synthesizer.ops.preconditions import Synthesizer
from g6.code.adapt_library_synthesizer.oracle.backend import Backend
from g6.code.adapt_library_synthesizer.pipeline.packages import Changes, Recorded, read_recorded
from g6.core import Call, Op, Refusal
from g6.core.files import read_text

Request = TypeVar("Request", bound=OracleParams)
ModuleRequest = TypeVar("ModuleRequest", bound=CheckParams)

_PATHS = ("examples_path", "properties_path", "reference_path", "paper_path", "code_path")


def with_files_read(block: Synthesizer, op: Op, params: Request, call: Call) -> Request:
    """`params` with no path left in it. Refuses as the op's preconditions would have."""
    return _validated(block, op, params, _oracle_fields(block.backend(params.kind), params, call))


def with_module_read(
    block: Synthesizer, op: Op, params: ModuleRequest, call: Call
) -> tuple[ModuleRequest, Changes]:
    """As `with_files_read`, for `code_path` too. A package adds the checks that it records."""
    path = params.code_path
    if path is None:
        return with_files_read(block, op, params, call), Changes()
    folder = path if path.is_dir() else path.parent
    recorded = read_recorded(_reader(folder, call, limit=None), folder)
    kind = params.kind if "kind" in params.model_fields_set else recorded.kind or _kind_of(path, block)
    backend = block.backend(kind)
    if not (path.is_dir() or path.name in backend.source_files):
        recorded = Recorded(imports=recorded.imports)
    imports = list(dict.fromkeys([*recorded.imports, *params.imports]))
    if params.reference_path == path:
        raise Refusal(
            codes.BAD_REFERENCE, "The reference is the implementation itself, so nothing could differ."
        )
    with_answers = [params.examples_path, params.properties_path, params.reference_path]
    files = _module_at(path, backend, imports, call, with_answers)
    given = _oracle_fields(backend, params, call)
    stem = [path.stem] if path.stem.isidentifier() and path.is_file() else []
    fields = recorded.fields | {name: value for name, value in given.items() if value not in ([], {}, None)}
    fields |= {
        "kind": kind,
        "files": files,
        "imports": imports,
        "properties": [*recorded.fields.get("properties", []), *given.get("properties", [])],
        "module_names": [*recorded.fields.get("module_names", []), *params.module_names, *stem],
    }
    need.files_are_within_limits(files)
    changes = Changes(recorded.changed_among(files), is_refused=not given.get("examples"))
    return _validated(block, op, params, fields), changes


def _validated(block: Synthesizer, op: Op, params: Request, fields: dict[str, Any]) -> Request:
    if any(getattr(params, name, None) for name in _PATHS) and op.parameters:
        params = op.parameters.parse(fields)
        need.require_usable(block, params)
    need.something_is_compared(params)
    return params


def _oracle_fields(backend: Backend, params: OracleParams, call: Call) -> dict[str, Any]:
    fields = {name: getattr(params, name) for name in params.model_fields_set.difference(_PATHS)}
    if params.examples_path:
        fields["examples"] = [*formats.read_examples(params.examples_path, params.function), *params.examples]
        if not fields["examples"]:
            raise Refusal(codes.NO_ORACLE, f"{params.examples_path} has no examples.")
    if params.properties_path:
        fields["properties"] = [*formats.read_properties(params.properties_path), *params.properties]
    if params.reference_path:
        under_test = [getattr(params, "code_path", None)]
        fields["reference"] = _module_at(params.reference_path, backend, params.imports, call, under_test)
    if params.paper_path:
        from g6.code.adapt_library_synthesizer.papers.reading import read_whole

        paper = read_whole(params.paper_path, call)
        fields["paper_text"] = paper.paper_text
        if "origin" in type(params).model_fields:
            about = paper.model_dump(exclude={"paper_text"}) | {"source": params.paper_path.name}
            fields["origin"] = {"paper": about, **fields.get("origin", {})}
    return fields


def _module_at(
    path: Path, backend: Backend, imports: list[str], call: Call, closed: Collection[Path | None]
) -> dict[str, str]:
    """A file, or a folder's main file, with its helpers. None of those may be in `closed`."""
    names = backend.source_files
    if path.is_dir():
        files = backend.sources(_reader(path, call, closed), imports)
    else:
        main = next((name for name in names if name.endswith(path.suffix.lower())), names[0])
        text, beside = read_text(path, MAX_FILE_BYTES), _reader(path.parent, call, closed)
        files = backend.sources(
            lambda name: text if name == main else None if name in names else beside(name), imports
        )
    if not files:
        raise Refusal(codes.BAD_FILES, f"{path} has no {' or '.join(names)}.", "Name the module's main file.")
    return files


def _reader(
    folder: Path, call: Call, closed: Collection[Path | None] = (), limit: int | None = MAX_FILE_BYTES
) -> Callable[[str], str | None]:
    def read(name: str) -> str | None:
        if not (folder / name).exists():
            return None
        path = call.policy.confine(folder / name)
        if any(each and path.is_relative_to(each) and not folder.is_relative_to(each) for each in closed):
            message = f"The code and what checks it must be apart, but one imports the other's {path.name}."
            raise Refusal(codes.BAD_FILES, message, "Move what they share to a file of its own.")
        return read_text(path, limit or formats.MAX_BYTES * 2)

    return read


def _kind_of(path: Path, block: Synthesizer) -> str:
    for kind, backend in block.backends.items():
        for name in backend.source_files:
            if (path / name).exists() or Path(name).suffix == path.suffix:
                return kind
    return DEFAULT_KIND
