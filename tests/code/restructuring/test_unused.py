from support.projects import ask, code_of, write_project

FILES = {
    "pkg/__init__.py": "from pkg.core import offered\n",
    "pkg/core.py": """\
import library

LIMIT = 1


def offered(): ...


def used(): ...


def recurses():
    return recurses()


@library.route("/")
def registered(): ...


def configured(): ...


class Box:
    def __len__(self): ...

    def idle(self): ...


used(Box)
""",
    "settings.toml": 'hook = "pkg.core:configured"\n',
    "README.md": "`LIMIT` is a limit.\n",
    "tests/test_core.py": "def test_it(): ...\n",
}


def names(reply, standing):
    return [each["name"] for each in reply[standing]]


def test_unused_exposed_and_public_names_are_kept_apart(tmp_path):
    reply = ask("unused", write_project(tmp_path, FILES))
    assert names(reply, "unused") == ["LIMIT", "recurses", "Box.idle"]
    assert names(reply, "exposed") == ["registered", "configured"]
    assert names(reply, "public") == ["offered"]


def test_all_that_is_listed_as_unused_can_be_deleted(tmp_path):
    unused = names(ask("unused", write_project(tmp_path, FILES)), "unused")
    assert code_of(ask("delete_symbols", tmp_path, path="pkg/core.py", names=unused)) == "G6_E_SYNTAX_EDITED"


def test_a_file_that_does_not_parse_is_named(tmp_path):
    reply = ask("unused", write_project(tmp_path, FILES | {"old.py": "print 'recurses'\n"}))
    assert [each["path"] for each in reply["unparsed"]] == ["old.py"]


def test_lists_come_in_pages(tmp_path):
    first = ask("unused", write_project(tmp_path, FILES), limit=2)
    second = ask("unused", tmp_path, limit=2, offset=first["next_offset"])
    assert (names(first, "unused"), names(second, "unused")) == (["LIMIT", "recurses"], ["Box.idle"])
    assert second["next_offset"] is None
