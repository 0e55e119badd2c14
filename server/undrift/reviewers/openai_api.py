"""An address that speaks OpenAI's chat completions, as Ollama and llama.cpp do."""

from __future__ import annotations

import json
import os
import ssl
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from undrift.reviewers.failures import failure, timed_out
from undrift.reviewers.settings import Choice
from undrift.workspace.errors import ReviewerError

_MAX_BYTES = 2_000_000
# No text has more characters to a token than this, so fewer tokens mean that some were dropped.
_MAX_CHARACTERS_PER_TOKEN = 8
_LOGIN = "Put its key in a variable, and name that with `undrift reviewer on --key-variable NAME`."


def _object(**properties: object) -> dict[str, object]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_TEXT, _PLACE = {"type": "string"}, {"type": ["string", "null"]}
_FIX = {"type": "array", "items": _object(path=_TEXT, old=_TEXT, new=_TEXT)}
_FINDING = _object(reason=_TEXT, before=_PLACE, after=_PLACE, fix=_FIX)
# Small models keep to the form only if the server holds them to it.
_SCHEMA = _object(findings={"type": "array", "items": _FINDING})


def ask(question: str, choice: Choice) -> str:
    body = {
        "model": choice.model,
        "messages": [{"role": "user", "content": question}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "review", "schema": _SCHEMA},
        },
    }
    try:
        reply = _post(body, choice)
        answer: str = reply["choices"][0]["message"]["content"] + ""
        tokens = (reply.get("usage") or {}).get("prompt_tokens") or len(question)
        is_cut = tokens * _MAX_CHARACTERS_PER_TOKEN < len(question)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        remedy = "Check the address. It mostly ends in /v1."
        raise ReviewerError("its reply is no chat completion", remedy) from error
    if is_cut:  # Ollama does this without a word.
        remedy = "Give the model a longer context, as with OLLAMA_CONTEXT_LENGTH."
        raise ReviewerError("it read only a part of the question", remedy)
    return answer


def _post(body: object, choice: Choice) -> Any:
    address = choice.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    request = urllib.request.Request(address, json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if key := os.environ.get(choice.key_variable, "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with _opener(address).open(request, timeout=choice.timeout) as response:
            return json.loads(response.read(_MAX_BYTES))
    except HTTPError as error:
        said = " ".join(error.read(_MAX_BYTES).decode(errors="replace").split())
        raise failure(f"error {error.code}: {said}", _LOGIN) from error
    except TimeoutError as error:
        raise timed_out(choice.timeout) from error
    except (OSError, HTTPException) as error:
        cause = f"it cannot be reached ({getattr(error, 'reason', error)})"
        raise ReviewerError(cause, "Start the server, or check the address.") from error


def _opener(address: str) -> urllib.request.OpenerDirector:
    url = urlsplit(address)
    # Text that is meant for this machine must not go out to a proxy.
    is_local = url.hostname in ("localhost", "127.0.0.1", "::1")
    proxies = urllib.request.ProxyHandler({} if is_local else None)
    if url.scheme != "https":
        return urllib.request.build_opener(proxies)
    import truststore  # here, since it loads system libraries that nothing else needs

    # The system's certificates. A Python that was built elsewhere, as the extension's is, has none.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return urllib.request.build_opener(proxies, urllib.request.HTTPSHandler(context=context))
