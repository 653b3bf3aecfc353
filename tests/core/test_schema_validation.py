import pytest

from g6.core import Block, Op, ParamContract

EDIT = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "head": {"type": "number"},
        "dryRun": {"type": "boolean"},
        "edits": {"type": "array", "items": {"$ref": "#/$defs/edit"}},
        "labels": {"type": "object", "properties": {"name": {}}, "additionalProperties": {"type": "string"}},
        "anything": {"type": "object"},
    },
    "$defs": {"edit": {"anyOf": [{"properties": {"oldText": {}}}, {"properties": {"line": {}}}]}},
}


def contract(schema):
    return ParamContract.from_schema("c", "o", schema)


def of_text(text_schema):
    return contract({"properties": {"text": text_schema, "n": {"type": "integer"}}})


@pytest.mark.parametrize(
    ("pattern", "text", "fits"),
    [
        (r"^\p{L}+$", "é", True),
        (r"^\p{L}+$", "1", False),
        (r"^(?<y>\d{4})-\k<y>$", "2020-2020", True),
        (r"^\d+$", "12\n", False),
        (r"^\d+$", "١٢", False),
    ],
)
def test_a_pattern_means_what_it_does_in_ecma_262(pattern, text, fits):
    assert (not of_text({"pattern": pattern}).problems({"text": text})) == fits


@pytest.mark.parametrize(
    ("broken", "place"),
    [
        ({"$ref": "#/$defs/gone"}, "$ref"),
        ({"$ref": "other.json"}, "$ref"),
        ({"pattern": "("}, "pattern"),
        ({"required": True}, "required"),
        ({"type": "str"}, "type"),
        ({"properties": []}, "properties"),
    ],
)
def test_an_invalid_part_of_a_schema_is_reported_and_the_rest_still_holds(broken, place):
    checked = of_text(broken)
    assert checked.sha256 and checked.problems({"text": "a"}) == []
    assert [problem.field for problem in checked.problems({"text": "a", "n": "1"})] == ["n"]
    (note,) = checked.parameters.unchecked({"text": "a"})
    assert f"properties/text/{place}" in note.message


@pytest.mark.parametrize("value", ["\udc80", object()])
def test_a_value_that_is_not_json_is_refused(value):
    assert "not JSON" in of_text({"pattern": "a"}).problems({"text": value})[0].message


@pytest.mark.parametrize(
    ("args", "field", "meant"),
    [
        ({"dry_run": True}, "dry_run", "dryRun"),
        ({"Path": "a"}, "Path", "path"),
        ({"haed": 1}, "haed", "head"),
        ({"edits": [{"line": 1}, {"old_text": "a"}]}, "edits.1.old_text", "oldText"),
    ],
)
def test_a_key_close_to_a_listed_one_is_refused_before_the_op_runs(args, field, meant):
    ran = []
    block = Block("c", "", ops=[Op.from_schema("o", EDIT, lambda args, call: ran.append(args) or {})])
    refused = block.invoke("o", args)
    assert (refused.code, ran) == ("G6_E_INPUT_VALIDATION", [])
    assert refused.fields["problems"] == [
        {"field": field, "message": f"Unknown field. Did you mean `{meant}`?"}
    ]


def test_any_other_unlisted_key_is_reported_unless_the_schema_describes_it():
    args = {"force": True, "labels": {"names": "a"}, "anything": {"pth": 1}}
    assert contract(EDIT).problems(args) == []
    assert [note.field for note in contract(EDIT).parameters.unchecked(args)] == ["force"]
