"""Build, repair from the visible failures, then score seen and held-back examples apart."""

from dataclasses import replace

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.contract.params import BuildParams
from g6.code.adapt_library_synthesizer.contract.replies import Built
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend, BuildJob
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.pipeline import prompts
from g6.code.adapt_library_synthesizer.pipeline.checking import CheckLog, check, oracle_from
from g6.code.adapt_library_synthesizer.pipeline.consulting import Consultation, Draft
from g6.code.adapt_library_synthesizer.pipeline.holdout import held_back_indexes
from g6.code.adapt_library_synthesizer.pipeline.packages import with_package
from g6.code.adapt_library_synthesizer.pipeline.private_examples import with_private_examples
from g6.core import Call, Refusal
from g6.core.llm import LLMCaller

_NOT_THE_MODELS_FAULT = (codes.BAD_PROPERTY, codes.BAD_REFERENCE)


class _Author:
    """Drafts with the model. All that it knows of the examples is in `visible`."""

    def __init__(self, backend: Backend, params: BuildParams, visible: Oracle, model: Consultation) -> None:
        self._backend = backend
        self._params = params
        self._visible = visible
        self._model = model
        self.drafts: list[Draft] = []

    def write(self, failed: CheckResult | None = None) -> Artefact:
        spec, visible = self._params.spec, self._visible

        def ask(language: str) -> str:
            prompt = prompts.BUILD
            messages = prompts.implementation(language, spec, visible, self._backend.interface(visible))
            if failed and self.drafts:
                prompt = prompts.REPAIR
                messages += prompts.repair([draft.implementation for draft in self.drafts], failed)
            self.drafts.append(self._model.ask(prompt, messages, Draft))
            return self.drafts[-1].implementation

        artefact = self._backend.build(BuildJob(spec, visible.examples, self._params.imports, ask))
        file_maps.encode(artefact.files)
        return artefact


def build(backend: Backend, caller: LLMCaller, params: BuildParams, call: Call) -> Built:
    oracle = oracle_from(params, params.spec.name)
    if params.check:
        oracle = backend.consult_reference(oracle, params.imports, call)
    held_back = set(held_back_indexes(params.examples, params.hold_back))
    seen = [index for index in range(len(params.examples)) if index not in held_back]
    visible = replace(oracle.only(seen), max_mutants=0, growth=None)
    model = Consultation(caller, call)
    author = _Author(backend, params, visible, model)
    # A backend's own progress would make the count run backwards in each round.
    quiet = replace(call, on_progress=None)
    steps = params.repair_rounds + 2

    call.progress(0, steps, "Asking the model for the implementation")
    artefact = author.write()
    repairs = 0
    interruption = ""
    while params.check and repairs < params.repair_rounds:
        failed = check(backend, artefact, visible, quiet).failed
        if not failed or failed.code in _NOT_THE_MODELS_FAULT:
            break
        call.progress(repairs + 1, steps, f"Repair round {repairs + 1}: the `{failed.name}` check failed")
        try:
            artefact = author.write(failed)
        except Refusal as refusal:
            call.check_cancelled()
            interruption = f" Repair stopped early: {refusal.message}"
            break
        repairs += 1

    call.progress(steps - 1, steps, "Checking the implementation")
    log = CheckLog(backend, oracle)
    if params.check:
        log = with_private_examples(
            check(backend, artefact, oracle, quiet), artefact, params.spec.name, quiet
        )
    built = Built(
        **dict(log.report()),
        files=dict(artefact.files),
        imports=list(artefact.imports),
        seen=log.score(seen),
        held_back=log.score(held_back),
        held_back_indexes=sorted(held_back),
        repairs=repairs,
        smoke_tests=author.drafts[-1].smoke_tests if author.drafts else None,
        model_calls=model.record,
    )
    built = with_package(built, backend, oracle, params.spec, params.origin)
    if refusal_of_checks := log.refusal(built):
        raise _explained(refusal_of_checks, built, interruption)
    file_maps.encode(built.files)
    return built


def _explained(refusal: Refusal, built: Built, interruption: str) -> Refusal:
    if refusal.code == codes.EXAMPLE_FAILED and built.seen.passed == built.seen.total:
        return Refusal(
            codes.HELD_BACK_FAILED,
            f"It fits every example that the model saw, but not one that was held back. {refusal.message}",
            "Make the spec say what that example shows, and build again.",
            built,
        )
    return Refusal(refusal.code, refusal.message + interruption, refusal.next, built)
