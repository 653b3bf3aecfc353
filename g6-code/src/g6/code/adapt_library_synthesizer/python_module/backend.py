"""The builder and checker of a Python module."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend, BuildJob
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.python_module import reference, sources
from g6.code.adapt_library_synthesizer.python_module.running import Child
from g6.code.adapt_library_synthesizer.python_module.searches import check_properties
from g6.core import Call

_RULES = """\
Write one Python 3.11 module, with docstrings and type hints. Import only the standard library{packages}.
Take and return the types that the examples show. Where they show an array, its shape and dtype count."""


class PythonModule(Backend):
    kind = "python_module"
    summary = (
        "A Python module and the files that it imports, using the standard library and declared imports."
    )
    source_files = (sources.SOURCE_FILE,)
    checks = ("syntax", "imports", "examples", "properties", "reference", "gradients", "growth", "strength")
    example_forms = ("run", "tagged_values", "distribution")

    def require(self, imports: Sequence[str]) -> None:
        for module in imports:
            require_installed(module)

    def require_usable(self, oracle: Oracle) -> None:
        if oracle.properties:
            require_installed("hypothesis")
        sources.require_compilable(oracle)

    def sources(self, read: Callable[[str], str | None], imports: Sequence[str]) -> dict[str, str]:
        return sources.gather(read, imports)

    def consult_reference(self, oracle: Oracle, imports: Sequence[str], call: Call) -> Oracle:
        return reference.with_answers(Child({}, imports, oracle, call))

    def interface(self, oracle: Oracle) -> str:
        return sources.signatures(oracle.reference[sources.SOURCE_FILE]) if oracle.reference else ""

    def build(self, job: BuildJob) -> Artefact:
        packages = f" and {', '.join(job.imports)}" if job.imports else ""
        return Artefact({sources.SOURCE_FILE: job.ask(_RULES.format(packages=packages))}, job.imports)

    def check(self, artefact: Artefact, oracle: Oracle, call: Call) -> Iterator[CheckResult]:
        from concurrent.futures import ThreadPoolExecutor

        yield sources.check_syntax(artefact.files)
        yield sources.check_imports(artefact.files, artefact.imports)
        child = Child(artefact.files, artefact.imports, oracle, call)
        call.progress(0, None, "Running the examples")
        with ThreadPoolExecutor(1) as pool:
            answered = pool.submit(reference.with_answers, child)
            run = child.observe(oracle.invocations())
        child = replace(child, oracle=answered.result())
        yield child.oracle.judge(run)
        asked_for = oracle.optional_checks()
        call.progress(1, None, "Trying generated inputs")
        if asked_for["properties"]:
            yield check_properties(child)
        if asked_for["reference"]:
            yield reference.check_reference(child)
        if asked_for["gradients"]:
            yield reference.check_gradients(child)
        if oracle.growth:
            yield reference.measure_growth(child, oracle.growth)
        if asked_for["strength"]:
            from g6.code.adapt_library_synthesizer.python_module.strength import measure_strength

            yield measure_strength(child)

    def package(self, artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> Mapping[str, str]:
        from g6.code.adapt_library_synthesizer.python_module.packaging import package

        return package(artefact, spec, examples)
