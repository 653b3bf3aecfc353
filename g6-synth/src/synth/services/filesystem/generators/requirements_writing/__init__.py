"""The `requirements_writing` task."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.code_names import AREAS, MODULES, NOUNS, PACKAGES, VERBS
from synth.services.filesystem.generators.requirements_writing import verifier
from synth.services.filesystem.material import as_csv, as_lines, reversed_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe

SAME_NAME = words("""
    click einops h5py imageio joblib lmdb networkx numba numpy open3d pandas plyfile psutil requests tabulate
    termcolor torch tqdm trimesh wandb
""")
LIBRARIES = {name: name for name in SAME_NAME} | {
    "PIL.Image": "Pillow",
    "attr": "attrs",
    "cv2": "opencv-python",
    "dateutil.parser": "python-dateutil",
    "git": "GitPython",
    "matplotlib.pyplot": "matplotlib",
    "mcubes": "PyMCubes",
    "scipy.spatial": "scipy",
    "skimage.measure": "scikit-image",
    "sklearn.cluster": "scikit-learn",
    "yaml": "PyYAML",
    "zmq": "pyzmq",
}
"""From a module to the package that installs it."""
STANDARD = words("argparse collections functools itertools json logging math os pickle random sys time")
SCRIPTS = ("train.py", "evaluate.py", "demo.py", "export.py")
TITLES = ("Write the requirements", "Work out the dependencies", "List what the script needs")
OPENINGS = (
    "`{script}` is to run in a new container, with no more installed than it needs.",
    "The `{package}` project has never had a list of its dependencies.",
    "Someone wants to run `{script}` without installing all that `{package}` has ever used.",
)


class Use(NamedTuple):
    target: str
    """A key of `LIBRARIES`, or the path of one of the project's files."""
    way: str
    """`top`, `lazy` (in a function), `optional` (in a `try`), `comment` or `docstring`."""


class RequirementsWriting(RuleGenerator):
    """Follow a script's imports through a Python project, and list the packages that it needs."""

    category = "votenet"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        script, other_script = rng.sample(SCRIPTS, 2)
        rules: dict[str, Any] = {
            "package": rng.choice(PACKAGES),
            "script": script,
            "table": rng.choice(["known_packages.csv", "docs/packages.csv", "env/approved.csv"]),
            "answer": rng.choice(["requirements.txt", f"requirements-{script.removesuffix('.py')}.txt"]),
            "optional_counts": rng.random() < 0.5,
            "pin": rng.choice(["==", ">=", "~="]),
            "sorted": rng.random() < 0.6,
        }
        areas = rng.sample(AREAS, self.scale(2, 3, 5))
        paths = [
            f"{rules['package']}/{area}/{module}.py"
            for area in areas
            for module in rng.sample(MODULES, self.scale(2, 3, 4))
        ]
        rng.shuffle(paths)
        unused = self.scale(1, 3, 6)
        uses = self._uses([script, *paths[unused:]], [other_script, *paths[:unused]], rng)
        versions = {
            module: f"{rng.randint(0, 6)}.{rng.randint(1, 24)}.{rng.randint(0, 5)}" for module in LIBRARIES
        }

        files = {path: _source(path, own, rng) for path, own in uses.items()}
        for folder in [rules["package"], *(f"{rules['package']}/{area}" for area in areas)]:
            files[f"{folder}/__init__.py"] = f'"""The {folder.replace("/", ".")} package."""\n'
        rows = [
            (module.partition(".")[0], LIBRARIES[module], versions[module]) for module in sorted(LIBRARIES)
        ]
        files[rules["table"]] = as_csv([("module", "package", "version"), *rows])
        files["NOTES.md"] = as_lines(
            [f"# {rules['package']}", "", *llm.paragraphs(1, "a research team's notes")]
        )
        return lay_out(env_dir, rng, files, rules, uses=uses, versions=versions)

    def _uses(self, needed: list[str], unused: list[str], rng: Random) -> dict[str, list[Use]]:
        """Each file's imports. The first file of `needed`, and of `unused`, leads to the rest of its list."""
        uses: dict[str, list[Use]] = {path: [] for path in [*needed, *unused]}
        for group in (needed, unused):
            for position, path in enumerate(group[1:], 1):
                way = "lazy" if rng.random() < self.scale(0, 0.15, 0.3) else "top"
                uses[rng.choice(group[max(position - 3, 0) : position])].append(Use(path, way))
        uses[unused[0]].append(Use(rng.choice(needed[1:]), "top"))
        uses[rng.choice(needed)].append(Use(unused[1], "comment"))
        if self.difficulty == "hard":
            uses[needed[-1]].append(Use(needed[1], "lazy"))

        vendored = rng.choice(SAME_NAME)
        libraries = rng.sample([name for name in LIBRARIES if name != vendored], len(LIBRARIES) - 1)
        for way in ["comment", "lazy", "optional", "docstring"][: self.scale(2, 4, 4)] * self.scale(1, 1, 2):
            uses[rng.choice(needed)].append(Use(libraries.pop(), way))
        for path in unused:
            uses[path].append(Use(libraries.pop(), "top"))
        if self.difficulty != "easy":
            uses[f"{vendored}.py"] = [Use(libraries.pop(), "top")]
            uses[rng.choice(needed)].append(Use(f"{vendored}.py", "top"))
        for path in needed:
            uses[path] += [Use(name, "top") for name in rng.sample(libraries, rng.randint(1, 2))]
        return uses

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        optional = "counts like any other" if rules["optional_counts"] else "is optional, and does not count"
        order = "in any order"
        if rules["sorted"]:
            order = "in ASCII order of the package's name in lower case"
        steps = [
            f"Find the third-party packages that `{rules['script']}` needs: those that it imports, and those "
            "imported by the project's files that it imports, directly or through others. Files that it "
            "never reaches don't matter.",
            "An import inside a function counts, whether or not the function is called. One in a `try` block "
            f"{optional}. Text in a comment or a docstring is not an import.",
            "Leave out the standard library and the project's own modules. A `.py` file at the top level is "
            "one of the project's own, even if a third-party module has the same name.",
            f"`{rules['table']}` gives the package and the version for each third-party top-level module. "
            "Go by it alone, and don't add what those packages themselves depend on.",
            f"Write `{rules['answer']}` at the top level, with one line for each package that is needed: "
            f"`<package>{rules['pin']}<version>`, spelled as in that table. List each once, {order}.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        ways = {"top", "lazy", "optional"} if rules["optional_counts"] else {"top", "lazy"}
        found, waiting = set(), [rules["script"]]
        while waiting:
            if (target := waiting.pop()) not in found:
                found.add(target)
                waiting += [use.target for use in spec["uses"].get(target, []) if use.way in ways]
        modules = sorted(found & LIBRARIES.keys(), key=lambda module: LIBRARIES[module].lower())
        lines = [f"{LIBRARIES[module]}{rules['pin']}{spec['versions'][module]}" for module in modules]
        return Changes(writes={rules["answer"]: as_lines(lines)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, uses = spec["rules"], spec["uses"]
        script = rules["script"]

        def taking(way: str, for_way: str) -> Spec:
            mistaken = {
                path: [use._replace(way=for_way) if use.way == way else use for use in own]
                for path, own in uses.items()
            }
            return {**spec, "uses": mistaken}

        def also(targets: list[str]) -> Spec:
            return {**spec, "uses": {**uses, script: uses[script] + [Use(each, "top") for each in targets]}}

        misses = {
            "comments counted": taking("comment", "top"),
            "docstrings counted": taking("docstring", "top"),
            "imports in functions overlooked": taking("lazy", "comment"),
            "the other rule for optional imports": misread(
                spec, optional_counts=not rules["optional_counts"]
            ),
            "every file counted": also(list(uses)),
            "the project's own copy listed": also([name for name in SAME_NAME if f"{name}.py" in uses]),
            "only the script read": {**spec, "uses": {script: uses[script]}},
        }
        changes = {name: self.solution(miss) for name, miss in misses.items()}
        if rules["sorted"]:
            changes["lines out of order"] = self.solution(spec).rewritten(reversed_lines)
        return changes

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        return (
            {}
            if spec["rules"]["sorted"]
            else {"another order": self.solution(spec).rewritten(reversed_lines)}
        )


def _source(path: str, uses: list[Use], rng: Random) -> str:
    def imports(way: str) -> list[str]:
        return [_import(path, use.target, rng) for use in uses if use.way == way]

    verb, noun = rng.choice(VERBS), rng.choice(NOUNS)
    lines = [f'"""Code to {verb} the {noun}."""']
    if examples := imports("docstring"):
        lines = [f'"""Code to {verb} the {noun}.', "", "In a notebook, start with:", "", *examples, '"""']
    top = imports("top") + [f"# {statement}" for statement in imports("comment")]
    lines += [
        "",
        *(f"import {name}" for name in sorted(rng.sample(STANDARD, 2))),
        "",
        *rng.sample(top, len(top)),
    ]
    for statement in imports("optional"):
        lines += ["", "try:", f"    {statement}", "except ImportError:", "    pass"]
    lines += ["", "", f"def {verb}_{noun}({noun}):", *(f"    {statement}" for statement in imports("lazy"))]
    return as_lines([*lines, f"    return [each * {rng.randint(2, 9)} for each in {noun}]"])


def _import(importer: str, target: str, rng: Random) -> str:
    module = target.removesuffix(".py").replace("/", ".")
    parent, _, name = module.rpartition(".")
    forms = [f"import {module}"]
    if parent:
        forms.append(f"from {parent} import {name}")
    if "/" in importer and "/" in target:
        area = parent.rpartition(".")[2]
        forms += [f"from . import {name}" if f"/{area}/" in importer else f"from ..{area} import {name}"] * 2
    return rng.choice(forms)
