"""The builder and checker of a single Python module."""

from collections.abc import Iterator, Mapping, Sequence

from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend, BuildJob, CheckResult
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.python_module.running import SOURCE_FILE, run_examples
from g6.code.adapt_library_synthesizer.python_module.source_checks import check_imports, check_syntax
from g6.core import Call

_RULES = """\
Write one Python 3.11 module, with docstrings and type hints. Import only the standard library{packages}.
Arguments arrive as plain lists, dicts, strings, numbers, booleans and None; return only such values."""


class PythonModule(Backend):
    kind = "python_module"
    summary = "One Python module, using the standard library and any declared imports."
    source_files = (SOURCE_FILE,)
    checks = ("syntax", "imports", "examples", "properties", "strength")

    def require(self, imports: Sequence[str]) -> None:
        for module in imports:
            require_installed(module)

    def build(self, job: BuildJob) -> Artefact:
        packages = f" and {', '.join(job.imports)}" if job.imports else ""
        return Artefact({SOURCE_FILE: job.ask(_RULES.format(packages=packages))}, job.imports)

    def check(self, artefact: Artefact, oracle: Oracle, call: Call) -> Iterator[CheckResult]:
        source = artefact.files[SOURCE_FILE]
        yield check_syntax(source)
        yield check_imports(source, artefact.imports)
        call.progress(0, None, "Running the examples")
        yield oracle.judge(run_examples(artefact, oracle, call))
        if oracle.properties:
            from g6.code.adapt_library_synthesizer.python_module.properties import check_properties

            call.progress(1, None, "Testing the properties")
            yield check_properties(artefact, oracle, call)
        if oracle.max_mutants:
            from g6.code.adapt_library_synthesizer.python_module.strength import measure_strength

            yield measure_strength(artefact, oracle, call)

    def package(self, artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> Mapping[str, str]:
        from g6.code.adapt_library_synthesizer.python_module.packaging import package

        return package(spec, examples, artefact.imports)
