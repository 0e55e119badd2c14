"""One reply of a model in each vendor's streaming format.

A step is `{"text": ...}` or `{"tool": ..., "arguments": ...}`. `number` keeps the ids apart.
"""

import json


def stream(path, step, number):
    """The server-sent events for the API at `path`, or None if it is no model's."""
    for ending, events in _FORMATS.items():
        if path.endswith(ending):
            return "".join(map(_framed, events(step, number)))
    return None


def _framed(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _messages(step, number):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", **step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if "tool" in step else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, number):
    item = {"id": f"item_{number}"}
    if "tool" in step:
        call = {"call_id": f"call_{number}", "name": step["tool"], "input": step["arguments"]}
        item |= {"type": "custom_tool_call", **call}
    else:
        content = [{"type": "output_text", "annotations": [], **step}]
        item |= {"type": "message", "role": "assistant", "content": content}
    response = {"id": f"resp_{number}"}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    completed = {**response, "status": "completed", "output": [item], "usage": usage}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": completed},
    ]


def _generate_content(step, _number):
    part = step
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _chat_completions(step, number):
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["arguments"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step["text"]}, "stop"
    chunk = {"id": f"c{number}", "created": 1, "model": "m", "object": "chat.completion.chunk"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


_FORMATS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":streamGenerateContent": _generate_content,
    "/v1/chat/completions": _chat_completions,
}
