"""The plugin core: how an op is declared, found, permitted and called."""

from g6.core.kernel.blocks import Block, BlockInput, Component
from g6.core.kernel.calls import Call
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.codes import Code
from g6.core.kernel.contracts import EFFECTS, Effect, ParamContract
from g6.core.kernel.extras import require
from g6.core.kernel.hookspecs import hookimpl
from g6.core.kernel.models import BadCombination, DryRun, Output, Params, PathParam
from g6.core.kernel.ops import Case, Op, op
from g6.core.kernel.parameters import FieldProblem
from g6.core.kernel.policy import Policy
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import G6Error, Refusal, Result
from g6.core.kernel.traits import precondition

__all__ = [
    "EFFECTS",
    "BadCombination",
    "Block",
    "BlockInput",
    "Call",
    "Case",
    "Code",
    "Component",
    "DryRun",
    "Effect",
    "FieldProblem",
    "G6Error",
    "Op",
    "Output",
    "ParamContract",
    "Params",
    "PathParam",
    "Policy",
    "Refusal",
    "Result",
    "WarningCard",
    "get_registry",
    "hookimpl",
    "op",
    "precondition",
    "require",
]
