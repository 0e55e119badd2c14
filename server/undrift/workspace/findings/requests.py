"""What a turn's request means within its conversation."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.request.conversation import is_refusal, proposals
from undrift.workspace.store.turns import Turn

EARLIER_PROMPTS = 20


def request_of(turn: Turn) -> str | None:
    """The user's words, and any plan that they approved during the turn."""
    if not turn.approved_plan:
        return turn.request
    # The order at the end keeps a request that began as a question from forbidding all edits.
    return f"{turn.request or ''}\n\n{turn.approved_plan}\n\nDo it."


def earlier_prompts(turn: Turn, earlier: Sequence[tuple[Turn, bool]]) -> list[str]:
    """Its conversation so far, oldest first. Each earlier turn comes with whether it made edits.

    A proposal is joined to the prompt that it answers, so that the prompt's limits go with it.
    """
    own = [
        (other, has_edits)
        for other, has_edits in earlier
        if turn.assistant is None or (other.assistant, other.chat) == (turn.assistant, turn.chat)
    ]
    prompts: list[str] = []
    answer = turn
    for other, has_edits in reversed(own):
        parts = [other.request, other.approved_plan]
        if answer.request and not is_refusal(answer.request):
            parts += [other.plan, *proposals(other.reply or "", has_edits=has_edits)]
        if prompt := "\n".join(filter(None, parts)):
            prompts.append(prompt)
        if len(prompts) == EARLIER_PROMPTS:
            break
        answer = other
    return prompts[::-1]
