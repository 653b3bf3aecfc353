"""Checking and packaging code that the caller wrote. No model is used."""

from dataclasses import replace

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.contract.params import CheckParams, PackageParams
from g6.code.adapt_library_synthesizer.contract.replies import Built, CheckReport, Packaged
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.pipeline.checking import CheckLog, check, module_in, oracle_from
from g6.code.adapt_library_synthesizer.pipeline.packages import Changes, with_package
from g6.code.adapt_library_synthesizer.pipeline.private_examples import with_private_examples
from g6.core import Call


def check_own_code(backend: Backend, params: CheckParams, changes: Changes, call: Call) -> CheckReport:
    log = replace(_checked(backend, params, call)[1], changed_files=changes.files)
    if changes.files and changes.is_refused and not log.failed:
        message = f"It passes its checks, but has changed since it was packaged: {', '.join(changes.files)}."
        log = log.followed_by(CheckResult("provenance", False, message, codes.CODE_CHANGED))
    return _passing_report(log)


def package_own_code(backend: Backend, params: PackageParams, call: Call) -> Packaged:
    artefact, log = _checked(backend, params, call)
    report = _passing_report(log)
    built = Built(
        **dict(report),
        files=dict(artefact.files),
        imports=list(artefact.imports),
        seen=report.examples,
        held_back=log.score([]),
        held_back_indexes=[],
        repairs=0,
        smoke_tests=None,
        model_calls=[],
    )
    files = with_package(built, backend, log.oracle, Spec(name=params.name), params.origin).files
    call.check_cancelled()
    encoded = {name: text.encode() for name, text in files.items()}
    return Packaged(
        **dict(report),
        destination=str(params.destination),
        written=sorted(files),
        files_sha256=file_maps.digests(encoded),
        new_folders=file_maps.write(encoded, params.destination),
    )


def _checked(backend: Backend, params: CheckParams, call: Call) -> tuple[Artefact, CheckLog]:
    artefact = module_in(backend, params.files, params.imports)
    log = check(backend, artefact, oracle_from(params, params.name), call)
    return artefact, with_private_examples(log, artefact, params.name, call)


def _passing_report(log: CheckLog) -> CheckReport:
    report = log.report()
    if refusal := log.refusal(report):
        raise refusal
    return report
