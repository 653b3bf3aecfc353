"""What an op's reply can hold."""

from g6.navigator.catalog import Target
from g6.navigator.schemas.shapes import Schema, Shape, Shapes

_TEXT = {"type": "string"}
ENVELOPE = {
    "completion_state": _TEXT,
    "warning_card": {
        "type": "object",
        "properties": {"code": _TEXT, "message": _TEXT, "next": _TEXT},
        "required": ["code", "message"],
        "additionalProperties": False,
    },
}


def reply_shapes(target: Target, dry_run: bool | None) -> Shapes | None:
    """None if the op does not say. With `dry_run` None, the reply may be of either kind of run."""
    real = target.contract.output_schema if target.contract else None
    preview = (
        dry_run is not False and target.declared and target.declared.output_schema(dry_run=True)
    ) or real
    schemas = [real, preview] if dry_run is None else [preview if dry_run else real]
    if None in schemas:
        return None
    shapes = tuple(shape for schema in schemas for shape in Schema(schema, schema).shapes)
    return tuple(map(_with_envelope, shapes)) if target.declared else shapes


def _with_envelope(shape: Shape) -> Shape:
    added = {"properties": {**shape.properties, **ENVELOPE}, "required": [*shape.required, *ENVELOPE]}
    return Shape(shape.kind, {**shape.keywords, **added}, shape.root)
