"""Asking the model for a spec or for code, and keeping the record of each call."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, WithJsonSchema, field_validator, model_validator

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.replies import ModelCall, ProposedSpec
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.pipeline import prompts
from g6.code.adapt_library_synthesizer.pipeline.packages import digest
from g6.core import Call, Code
from g6.core.llm import LLMCaller, LLMRequest, ask_for
from g6.core.llm.codes import BAD_REPLY

Shape = TypeVar("Shape", bound=BaseModel)

_FENCED = re.compile(r"```[\w+-]*[ \t]*\r?\n(.*)```", re.DOTALL)


class _Proposal(Spec):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
        """Providers that enforce a schema do best with a plain one; what is accepted is wider."""
        text, texts = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
        single = ("name", "summary", "complexity")
        properties = {name: text if name in single else texts for name in Spec.model_fields}
        return {"type": "object", "properties": properties, "required": list(properties)}

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if problem := self.problem():
            raise ValueError(problem)
        return self


class Draft(BaseModel):
    implementation: str = Field(min_length=1)
    smoke_tests: Annotated[JsonValue, WithJsonSchema({"type": "string"})] = None

    @field_validator("implementation")
    @classmethod
    def _without_fence(cls, source: str) -> str:
        fenced = _FENCED.fullmatch(source.strip())
        return fenced[1] if fenced else source


class Consultation:
    """The model calls of one op."""

    def __init__(self, caller: LLMCaller, call: Call) -> None:
        self._caller = caller
        self._call = call
        self.record: list[ModelCall] = []

    def ask(
        self,
        prompt: str,
        messages: Sequence[Mapping[str, str]],
        shape: type[Shape],
        malformed: Code = BAD_REPLY,
    ) -> Shape:
        request = LLMRequest(messages, check_cancelled=self._call.check_cancelled)
        answer = ask_for(self._caller, request, shape, malformed=malformed)
        self.record.append(
            ModelCall(
                caller=type(self._caller).__name__,
                model=answer.model,
                prompt=prompt,
                input_sha256=digest(messages),
                input_tokens=answer.usage.input_tokens,
                output_tokens=answer.usage.output_tokens,
            )
        )
        return answer.value


def propose_spec(caller: LLMCaller, paper_text: str, name: str | None, call: Call) -> ProposedSpec:
    call.progress(0, 1, "Asking the model for a spec")
    consultation = Consultation(caller, call)
    proposal = consultation.ask(
        prompts.EXTRACT, prompts.extraction(paper_text, name), _Proposal, codes.BAD_SPEC
    )
    spec = Spec.model_validate(proposal.model_dump() | {"name": name or proposal.name})
    return ProposedSpec(spec=spec, model_calls=consultation.record)
