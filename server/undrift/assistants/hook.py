"""Turns a hook's payload into a step of the conversation, and words the reply."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from undrift.assistants import payloads, second_opinion
from undrift.assistants.adapter import PREFIX, Adapter, Event, Payload, Reply
from undrift.assistants.payloads import text
from undrift.reviewers import background
from undrift.workspace.hooks import Recorder, Visits

if TYPE_CHECKING:
    from undrift.assistants.transcript import Message
    from undrift.workspace.hooks import Conversation
    from undrift.workspace.views import SessionView, TurnView
    from undrift.workspace.workspace import Workspace

_ANSWER_FIELDS = ("last_assistant_message", "prompt_response", "text")


class Call(NamedTuple):
    adapter: Adapter
    event_name: str
    payload: Payload
    wants_feedback: bool
    is_away: bool = False  # it is for another workspace than the one in which the turn began

    @property
    def event(self) -> Event:
        return self.adapter.events[self.event_name]

    @property
    def tool(self) -> str:
        return text(self.payload, "tool_name") or self.event_name


def handle(call: Call) -> Reply | None:
    adapter, payload = call.adapter, call.payload
    is_tool = call.event in (Event.BEFORE_TOOL, Event.AFTER_TOOL)
    if is_tool and call.tool not in (*adapter.tools, *adapter.buffer_tools):
        return None  # Not every assistant honours a matcher.
    if not is_tool and payloads.is_subagent(payload):
        return None  # Its brief is not the user's request, nor its end the turn's.
    folders = payloads.folders(payload)
    with Visits(adapter.name, payloads.session(payload)) as visits:
        if call.event == Event.PROMPT and _is_users(text(payload, "prompt"), adapter):
            visited = visits.begin(folders)
        else:
            visited = visits.follow(folders[0], payloads.paths(payload) if is_tool else ())
        if call.event in (Event.STOP, Event.CANCEL):
            visits.gather_work(visited)
        replies = [_step(call._replace(is_away=each is not visited[0]), each) for each in visited]
    return next(filter(None, replies), None)


def _step(call: Call, workspace: Recorder) -> Reply | None:
    """Act in one of the turn's workspaces."""
    chat = workspace.conversation(call.adapter.name, payloads.session(call.payload))
    if call.event in (Event.BEFORE_TOOL, Event.AFTER_TOOL):
        _tool(call, chat)
        workspace.finish_snapshot_later()
        return _late_news(call, workspace)
    reply = None
    if call.event == Event.PROMPT:
        _prompt(call, chat)
    elif call.event == Event.ANSWER:
        chat.stop(text(call.payload, *_ANSWER_FIELDS), pending=True)
    else:
        reply = _stop(call, chat, workspace) or _miss(call, workspace)
    workspace.finish_snapshot_later()
    workspace.start_checks()  # Last, since feedback opens the turn again.
    background.start(workspace)
    return reply or _late_news(call, workspace)


def _late_news(call: Call, workspace: Recorder) -> Reply | None:
    is_heard = call.event in (Event.PROMPT, Event.AFTER_TOOL, Event.STOP)
    if not (is_heard and call.adapter.notice) or call.is_away or payloads.is_subagent(call.payload):
        return None
    news = second_opinion.news(workspace)
    return call.adapter.notice(news) if news else None


def _miss(call: Call, workspace: Recorder) -> Reply | None:
    if call.event == Event.STOP and call.adapter.notice and workspace.has_new_miss():
        text = "a hook failed, so changes may have been missed. See `undrift doctor`."
        return call.adapter.notice(PREFIX + text)
    return None


def _prompt(call: Call, chat: Conversation) -> None:
    adapter, prompt = call.adapter, text(call.payload, "prompt")
    key = text(call.payload, adapter.prompt_id) or None
    is_doubtful = adapter.typed_prompt and adapter.typed_prompt not in call.payload
    is_within_turn = is_doubtful and key and (turn := chat.last_turn()) and turn.key == key
    if is_within_turn or not _is_users(prompt, adapter):
        chat.resume()
        return
    if adapter.attachments:
        prompt = prompt.partition(f"\n{adapter.attachments}")[0]
    chat.prompt(prompt, key=key)


def _is_users(prompt: str, adapter: Adapter) -> bool:
    if adapter.typed_prompt and not prompt:
        return False  # A tool's result is going to the model.
    return not prompt.lstrip().startswith((PREFIX, *adapter.notifications))


def _tool(call: Call, chat: Conversation) -> None:
    paths, in_buffer = payloads.paths(call.payload), call.tool in call.adapter.buffer_tools
    is_own = not payloads.is_subagent(call.payload)
    if call.event == Event.BEFORE_TOOL:
        if is_own:
            chat.resume()  # Someone else's stop hook may have sent it back to work.
        chat.before_tool(paths, in_buffer=in_buffer)
        return
    chat.after_tool(paths, in_buffer=in_buffer)
    # A subagent's plan is accepted by its parent, not by the user.
    if is_own and (plan := payloads.approved_plan(call.payload)):
        chat.propose(plan, approved=True)


def _stop(call: Call, chat: Conversation, recorder: Recorder) -> Reply | None:
    from undrift.assistants import transcript

    payload, started = call.payload, time.monotonic()
    is_complete = call.event == Event.STOP and not payloads.was_cut_short(payload)
    log = text(payload, "transcript_path") if call.adapter.has_transcript else ""
    messages = transcript.messages(Path(log)) if log else []
    answer = transcript.last_answer(messages) or text(payload, *_ANSWER_FIELDS)
    is_pending = payloads.has_running_subagent(payload)
    turn = ended = chat.stop(answer if is_complete and answer else None, pending=is_pending)
    if is_pending or call.event_name in call.adapter.short_events:
        return None
    may_send = call.wants_feedback and is_complete and not payloads.is_continuation(payload)
    if may_send and not ended:
        # Of two hooks that fire for one stop, only this later one may have feedback on.
        chat.resume()
        turn = chat.stop()
    if not turn or not (messages or chat.has_changed_files(turn)):
        return None  # With nothing to judge, the engine need not be loaded.
    from undrift.workspace.workspace import PATIENCE_SECONDS, Workspace

    with Workspace(recorder.root, patience=PATIENCE_SECONDS) as workspace:
        view = _judged(workspace, chat, messages, call.adapter)
        if may_send and second_opinion.wait_for(workspace, turn, started):
            view = workspace.view()
        return _reply(call, chat, workspace, view, turn, may_send=may_send, has_ended=bool(ended))


def _reply(
    call: Call,
    chat: Conversation,
    workspace: Workspace,
    view: SessionView,
    turn: int,
    *,
    may_send: bool,
    has_ended: bool,
) -> Reply | None:
    from undrift.assistants import readback

    own = _turn_in(view, turn)
    place = f" Run undrift in {workspace.root}." if call.is_away else ""
    drift = [entry for entry in own.findings if entry.is_alarm]
    # The assistant must not be told to undo what may be the user's.
    surely = [entry for entry in drift if entry.id not in own.unsure]
    if surely and may_send and chat.take_feedback():
        chat.resume()
        return call.adapter.feedback(readback.feedback(surely) + place)
    if not (has_ended and call.event == Event.STOP and call.adapter.notice):
        return None
    suggestion = workspace.suggest_review(view)
    said = (
        readback.summary(drift, len(own.findings) - len(drift), suggestion)
        if drift or suggestion
        else ""
    )
    said = " ".join(filter(None, (said, readback.not_checked(own))))
    return call.adapter.notice(PREFIX + said.removeprefix(PREFIX) + place) if said else None


def _judged(
    workspace: Workspace, chat: Conversation, said: list[Message], adapter: Adapter
) -> SessionView:
    """Judge a turn now, while the other files are as it left them."""
    if turn := chat.last_turn():
        request = turn.request or ""
        typed = (m.text for m in said if m.is_users and m.at >= turn.started_at)
        if unheard := [line for line in typed if line not in request and _is_users(line, adapter)]:
            workspace.set_request(turn.id, "\n\n".join([request, *dict.fromkeys(unheard)]))
    return workspace.view()


def _turn_in(view: SessionView, turn: int) -> TurnView:
    return {each.id: each for each in view.turns}[turn]
