"""A notebook's code is searched, edited and checked as a module, and the rest of its bytes stay."""

import json

import pytest

from support import renames
from support.projects import apply, ask, code_of, read_project, write_project

RENAME = {"path": "data.py", "old": "load", "new": "read_rows"}
DATA = {"data.py": "def load():\n    return [1, 2]\n"}
FORMS = {
    "as Jupyter saves it": lambda notebook: json.dumps(notebook, indent=1, ensure_ascii=False) + "\n",
    "on one line, escaped": json.dumps,
    "with a BOM and CRLF": lambda notebook: "\ufeff" + json.dumps(notebook, indent=2).replace("\n", "\r\n"),
}


def notebook(*sources, as_lines=True, language="python"):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["Call `load`."]}]
    for source in sources:
        outputs = [{"output_type": "stream", "name": "stdout", "text": ["load\n"]}]
        text = source.splitlines(keepends=True) if as_lines else source
        cells.append({"cell_type": "code", "metadata": {"source": []}, "outputs": outputs, "source": text})
    return {"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}


@pytest.mark.parametrize("as_lines", [True, False])
@pytest.mark.parametrize("save", FORMS.values(), ids=FORMS)
def test_only_the_uses_change(tmp_path, save, as_lines):
    def saved(name):
        cells = [
            f"%matplotlib inline\nfrom data import {name}\n",
            "",
            "%%bash\nls -l (",
            f'if True:\n    files = !ls\n{name}()  # é\nx = (7\n% 2)\nprint("é\\n", await f({name}))',
            f"%%time\ndef own(load):\n    return load\n\n{name}()\n\n",
        ]
        return save(notebook(*cells, as_lines=as_lines))

    write_project(tmp_path, DATA | {"data.ipynb": saved("load")})
    apply(ask("rename_symbol", tmp_path, **RENAME))
    assert read_project(tmp_path)["data.ipynb"] == saved("read_rows")


def test_lines_and_the_diff_are_the_files_own(tmp_path):
    text = FORMS["as Jupyter saves it"](notebook("import data", "x = 1\ndata.load()"))
    reply = ask("rename_symbol", write_project(tmp_path, DATA | {"study.ipynb": text}), **RENAME)
    (change,) = reply["files"][1]["changes"]
    assert text.splitlines()[change["line"] - 1] == '    "data.load()"'
    assert '-    "data.load()"\n+    "data.read_rows()"\n' in reply["diff"]


@pytest.mark.parametrize("cell", ["%timeit load()", "!echo {load()}", "%%cython\nload()", "load(:"])
def test_code_that_is_not_python_holds_the_edit_if_it_spells_the_name(tmp_path, cell):
    write_project(tmp_path, DATA | {"study.ipynb": json.dumps(notebook("from data import load", cell))})
    reply = ask("rename_symbol", tmp_path, **RENAME)
    assert (code_of(reply), len(reply["uncertain"])) == ("G6_E_SYNTAX_UNCERTAIN_USES", 1)


def test_a_notebook_in_another_language_is_left_alone(tmp_path):
    write_project(tmp_path, DATA | {"r.ipynb": json.dumps(notebook("x <- load('a')", language="R"))})
    assert ask("rename_symbol", tmp_path, **RENAME)["counts"]["files"] == 1


@pytest.mark.parametrize("save", FORMS.values(), ids=FORMS)
def test_a_move_can_add_a_line_to_a_cell(tmp_path, save):
    files = {"pkg/__init__.py": "", "pkg/a.py": "", "pkg/b.py": ""}
    write_project(tmp_path, files | {"study.ipynb": save(notebook("from pkg import a, b", "a, b"))})
    apply(ask("rename_module", tmp_path, path="pkg/a.py", new="other.a"))
    assert read_project(tmp_path)["study.ipynb"] == save(
        notebook("from other import a\nfrom pkg import b", "a, b")
    )


def test_a_notebooks_own_name_is_renamed_across_its_cells(tmp_path):
    write_project(tmp_path, {"study.ipynb": json.dumps(notebook("df = 1", "print(df)"))})
    apply(renames.rename(path=tmp_path / "study.ipynb", old="df", new="rows"))
    assert read_project(tmp_path)["study.ipynb"] == json.dumps(notebook("rows = 1", "print(rows)"))
