"""What the client can do, reduced once from its capabilities."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from lsprotocol import types


@dataclass(frozen=True)
class Abilities:
    edits: bool = False
    versioned_edits: bool = False
    action_literals: bool = False
    markdown_hover: bool = False
    lens_refresh: bool = False
    shows_documents: bool = False
    shows_report: bool = False
    has_model: bool = False  # it answers `undrift/askModel`
    draws_marks: bool = False  # it draws changes by itself, and shows what commands answer

    @classmethod
    def of(cls, capabilities: types.ClientCapabilities) -> Abilities:
        def has(field: str) -> bool:
            whole: object = capabilities
            return bool(reduce(_part, field.split("."), whole))

        hover = capabilities.text_document and capabilities.text_document.hover
        extras = capabilities.experimental
        return cls(
            edits=has("workspace.apply_edit"),
            # Either implies `documentChanges`. Neovim declares only the second.
            versioned_edits=has("workspace.workspace_edit.document_changes")
            or has("workspace.workspace_edit.resource_operations"),
            action_literals=has("text_document.code_action.code_action_literal_support"),
            markdown_hover=bool(
                hover and types.MarkupKind.Markdown in (hover.content_format or ())
            ),
            lens_refresh=has("workspace.code_lens.refresh_support"),
            shows_documents=has("window.show_document.support"),
            shows_report=isinstance(extras, dict) and extras.get("undriftReport") is True,
            has_model=isinstance(extras, dict) and extras.get("undriftModel") is True,
            draws_marks=isinstance(extras, dict) and extras.get("undriftMarks") is True,
        )


def _part(whole: object, name: str) -> object:
    return None if whole is None else getattr(whole, name)
