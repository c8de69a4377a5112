"""Asking an endpoint for the embeddings of some texts."""

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from dsh_web.core.llm.parts import ModelError, Target, Usage
from dsh_web.core.llm.transport import Deadline, exchange


class _Item(BaseModel):
    embedding: list[FiniteFloat] = Field(min_length=1)
    index: int = 0  # Gemini leaves out a zero


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)


class _Answer(BaseModel):
    data: list[_Item]
    usage: _Usage | None = None


def embed(target: Target, texts: list[str], patience: Deadline) -> tuple[list[list[float]], Usage]:
    """A vector for each text, in order."""
    with exchange(target, "/embeddings", {"model": target.model, "input": texts}, patience) as response:
        body = b"".join(response.chunks)
    try:
        answer = _Answer.model_validate_json(body)
    except ValidationError:
        answer = _Answer(data=[])
    if len(answer.data) != len(texts):
        raise ModelError(_("The endpoint's answer is not a list of embeddings. Check its URL and the model's name."))
    vectors = [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]
    tokens = answer.usage.prompt_tokens if answer.usage else 0
    return vectors, Usage(tokens or 0, 0)
