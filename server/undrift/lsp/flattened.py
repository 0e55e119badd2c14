"""Lets clients that are built on pygls run a code action's command.

lsprotocol 2025.0 reads every code action that has a command as a bare `Command`, whose name is then
the Python `repr` of the real one. Such a client can send back nothing else.
"""

from __future__ import annotations

import ast
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, lsp_method


class UnflatteningProtocol(LanguageServerProtocol):
    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    def lsp_workspace__execute_command(
        self, params: types.ExecuteCommandParams
    ) -> Generator[Any, Any, Any]:
        return (yield from super().lsp_workspace__execute_command(_unflattened(params)))


def _unflattened(params: types.ExecuteCommandParams) -> types.ExecuteCommandParams:
    with suppress(ValueError, TypeError, SyntaxError):
        match ast.literal_eval(params.command):
            case {"command": str(command), "arguments": list(arguments)}:
                return types.ExecuteCommandParams(command=command, arguments=arguments)
    return params
