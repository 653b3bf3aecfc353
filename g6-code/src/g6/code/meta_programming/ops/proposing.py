"""Turns each refactoring's parameters into its proposal."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from g6.code.meta_programming.ops.extract import ExtractParams
from g6.code.meta_programming.ops.project_params import RenameModuleParams, RenameSymbolParams
from g6.code.meta_programming.ops.restructuring_params import (
    ChangeSignatureParams,
    DeleteSymbolsParams,
    InlineParams,
    MoveSymbolsParams,
    NewParameter,
    StepParams,
)
from g6.code.meta_programming.ops.steps import label
from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.semantics.references import Target, role_of
from g6.code.meta_programming.semantics.search.uses import in_order
from g6.code.meta_programming.workspace.snapshot import Snapshot

Propose = Callable[[Snapshot], Proposal]


# Each engine is imported when it is needed, since start-up is much of a command's time.
def rename_symbol(params: RenameSymbolParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.rename.symbol import propose_rename

    target, how = Target(params.path, params.old, params.line, params.column), params.keep_old

    def rename(project: Snapshot) -> Proposal:
        proposal = propose_rename(
            project, target, params.new, params.rename_strings, keeps_exports=how == "exports"
        )
        return _with_mentions(project, proposal, params)

    if how not in ("alias", "deprecated"):
        return rename(project)
    from g6.code.meta_programming.refactor.keeping.old_names import propose_keeping_name

    proposal = rename(project)
    first = in_order(use for use in proposal.certain if role_of(use) in ("definition", "write"))[0]
    line, column = first.module.source.position(first.span.start)
    is_first_on_line = not any(
        use.module is first.module and first.span.start - column <= use.span.start < first.span.start
        for use in proposal.certain
    )
    renamed = Target(first.module.path, params.new, line, column if is_first_on_line else None)
    return _in_turn(
        project,
        [lambda _: proposal, partial(propose_keeping_name, renamed=renamed, old=target.word, how=how)],
    )


def rename_module(params: RenameModuleParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.move_module.destination import plan_relocation, refusal
    from g6.code.meta_programming.refactor.move_module.engine import propose_move

    proposal = _with_mentions(
        project, propose_move(project, params.path, params.new, params.rename_strings), params
    )
    if params.docs:
        from g6.code.meta_programming.refactor.move_module.pages import with_pages

        proposal = with_pages(plan_relocation(project, params.path, params.new), proposal)
    if params.keep_old not in ("alias", "deprecated"):
        return proposal
    from g6.code.meta_programming.refactor.keeping.old_names import propose_keeping_module

    move = plan_relocation(project, params.path, params.new)
    if project.layout.is_folder(move.old):
        raise refusal(
            "nothing_to_keep",
            "A package's old name can't be kept: its modules would be loaded twice.",
            "Leave out `keep_old`.",
        )
    keep = partial(
        propose_keeping_module, old_path=f"{move.old}.py", new_path=f"{move.new}.py", how=params.keep_old
    )
    return _in_turn(project, [lambda _: proposal, keep])


def move_symbols(params: MoveSymbolsParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.keeping.old_names import propose_deprecating_moved
    from g6.code.meta_programming.refactor.move_symbols.engine import MoveRequest, propose_moving_symbols
    from g6.code.meta_programming.refactor.move_symbols.into_class import propose_enclosing
    from g6.code.meta_programming.refactor.move_symbols.out_of_class import propose_freeing
    from g6.code.meta_programming.refactor.refusing import refusal
    from g6.code.meta_programming.semantics.exports import lists_in_all
    from g6.code.meta_programming.semantics.module_access import is_package_init

    source, to = project.require_module(params.path), project.relative(params.to)
    names = list(dict.fromkeys(name.rpartition(".")[2] for name in params.names))
    methods = [name for name in params.names if "." in name]
    how = (
        ("alias" if is_package_init(source.path) else None)
        if params.keep_old == "exports"
        else params.keep_old
    )
    if (how and methods) or (how == "deprecated" and (params.into_class or "*" in names)):
        raise refusal(
            "nothing_to_keep",
            "`keep_old` can't be had for this kind of move.",
            "Leave it out, or name each function.",
        )
    steps: list[Propose] = [partial(propose_freeing, path=source.path, qualified=name) for name in methods]
    if to != source.path or not (methods or params.into_class):
        request = MoveRequest(
            source.path,
            names,
            to,
            params.with_helpers,
            params.local_imports,
            how,
            params.rename_strings,
            params.docs,
            params.also,
            params.export,
        )
        steps.append(partial(propose_moving_symbols, request=request))
    if params.into_class:
        steps.append(
            partial(
                propose_enclosing,
                path=to,
                names=names,
                holder=params.into_class,
                keeps_names=how is not None,
                in_docs=params.docs,
            )
        )
    if how == "deprecated":
        exported = [name for name in names if lists_in_all(source, name)]
        steps.append(
            partial(propose_deprecating_moved, path=source.path, names=names, to=to, exported=exported)
        )
    return _in_turn(project, steps)


def change_signature(params: ChangeSignatureParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.signature.change import (
        Addition,
        Change,
        Gathering,
        as_expression,
        as_import,
    )
    from g6.code.meta_programming.refactor.signature.engine import propose_signature

    def addition(new: NewParameter) -> Addition:
        values = new.value if isinstance(new.value, dict) else {"*": new.value}
        return Addition(
            new.name,
            new.default and as_expression(new.default, "default"),
            new.annotation and as_expression(new.annotation, "annotation"),
            {pattern: value and as_expression(value, "value") for pattern, value in values.items()},
        )

    gather = params.gather
    gathering = Gathering(gather.name, gather.parameter, gather.fields) if gather else None
    change = Change(
        list(map(addition, params.add)),
        params.remove,
        params.order,
        params.keyword_only,
        gathering,
        list(map(as_import, params.imports)),
    )
    steps: list[Propose] = [
        partial(
            propose_signature,
            target=Target(params.path, params.name, params.line, params.column),
            change=change,
        )
    ]
    if gather and gather.to:
        from g6.code.meta_programming.refactor.move_symbols.engine import MoveRequest, propose_moving_symbols

        steps.append(
            partial(propose_moving_symbols, request=MoveRequest(params.path, [gather.name], gather.to))
        )
    return _in_turn(project, steps)


def delete_symbols(params: DeleteSymbolsParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.delete import propose_deletion

    return propose_deletion(project, params.path, params.names)


def inline(params: InlineParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.inline.engine import propose_inlining

    return propose_inlining(project, Target(params.path, params.name, params.line, params.column))


def extract_function(params: ExtractParams, project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.extract.proposal import propose_extraction

    return propose_extraction(project, str(params.path), params.start_line, params.end_line, params.request())


def refactor(steps: Sequence[StepParams], parsed: Sequence[Any], project: Snapshot) -> Proposal:
    from g6.code.meta_programming.refactor.settling import by_caller
    from g6.code.meta_programming.refactor.steps import Step, propose_steps

    proposers: Mapping[str, Callable[[Any, Snapshot], Proposal]] = {
        each.__name__: each
        for each in (
            rename_symbol,
            rename_module,
            move_symbols,
            change_signature,
            delete_symbols,
            inline,
            extract_function,
        )
    }
    return propose_steps(
        project,
        [
            Step(
                partial(proposers[step.op], params),
                by_caller(getattr(params, "uncertain", None)),
                label(index, step),
            )
            for index, (step, params) in enumerate(zip(steps, parsed, strict=True))
        ],
    )


def _with_mentions(
    project: Snapshot, proposal: Proposal, params: RenameSymbolParams | RenameModuleParams
) -> Proposal:
    if not (params.docs or params.also):
        return proposal
    from g6.code.meta_programming.refactor.mentions import with_mentions

    new = params.new.removesuffix(".py").replace("/", ".").rpartition(".")[2]
    return with_mentions(project, proposal, new, params.docs, params.also)


def _in_turn(project: Snapshot, proposers: Sequence[Propose]) -> Proposal:
    if len(proposers) == 1:
        return proposers[0](project)
    from g6.code.meta_programming.refactor.steps import Step, propose_steps

    return propose_steps(project, list(map(Step, proposers)))
