"""A scripted editor on top of pytest-lsp, talking to the real server process."""

import asyncio
import re
import sys
from types import SimpleNamespace

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client

SERVER = [sys.executable, "-c", "from undrift.lsp import main; raise SystemExit(main())"]
# Only so that a test which has failed comes to an end. Wine is slow on a busy machine.
TIMEOUT = 300 if sys.platform == "win32" else 30
CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Editor:
    def __init__(self, encoding="utf-16"):
        self.encoding = encoding
        self.statuses, self.edits, self.texts, self.versions = [], [], {}, {}
        self.accepts_edits = True
        self.lens_refreshes, self.marks = 0, {}
        self.questions, self.buttons_to_press = [], set()
        self._news = asyncio.Event()

    async def start(self, *folders, capabilities=None):
        self.client = await ClientServerConfig(SERVER, client_factory=self._make_client).start()
        if capabilities is None:
            capabilities = client_capabilities("visual-studio-code")
            capabilities.general.position_encodings = [self.encoding]
        await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities, workspace_folders=[*map(workspace_folder, folders)]
            )
        )
        await self.until(lambda: self.statuses and len(self.status.folders) == len(folders))

    async def stop(self):
        await asyncio.wait_for(self.client.shutdown_session(), TIMEOUT)
        await self.client.stop()

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def messages(self):
        return [shown.message for shown in self.client.messages]

    async def until(self, condition):
        """Wait for a message from the server that makes `condition` true."""
        try:
            async with asyncio.timeout(TIMEOUT):
                while not condition():
                    self._news.clear()
                    await self._news.wait()
        except TimeoutError:
            raise AssertionError(f"{self.statuses[-1:]} {self.client.diagnostics}") from None

    async def counting(self, count):
        await self.until(lambda: self.status.count == count)

    def diagnostics(self, file):
        found = self.client.diagnostics.get(file.as_uri(), ())
        return sorted(found, key=lambda diagnostic: diagnostic.range.start)

    async def run(self, command, **argument):
        return await self.execute(types.Command("", f"undrift.server.{command}", None, [argument]))

    async def execute(self, command):
        params = types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
        answer = self.client.workspace_execute_command_async(params)
        return SimpleNamespace(**await asyncio.wait_for(answer, TIMEOUT))

    async def actions(self, file, at):
        context = types.CodeActionContext(diagnostics=[])
        params = types.CodeActionParams(text_document=document(file), range=at, context=context)
        return await self.client.text_document_code_action_async(params)

    async def lenses(self, file):
        found = await self.client.text_document_code_lens_async(
            types.CodeLensParams(document(file))
        )
        return [lens.command.title for lens in found]

    async def quick_fix(self, file, diagnostic):
        actions = await self.actions(file, diagnostic.range)
        return await self.execute(next(a.command for a in actions if a.is_preferred))

    async def hover(self, file, position):
        params = types.HoverParams(text_document=document(file), position=position)
        return await self.client.text_document_hover_async(params)

    async def caught_up(self):
        """Returns once the server has handled every notification sent so far."""
        params = types.CodeLensParams(types.TextDocumentIdentifier("untitled:none"))
        await self.client.text_document_code_lens_async(params)

    async def open(self, file, text=None):
        uri = file.as_uri()
        self.texts[uri] = file.read_bytes().decode("utf-8-sig") if text is None else text
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri=uri, language_id="", version=1, text=self.texts[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.caught_up()

    def close(self, file):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document(file)))

    def text(self, file):
        return self.texts[file.as_uri()]

    def replace(self, file, old, new, cause=None):
        uri = file.as_uri()
        self._change(uri, self.range_of(self.texts[uri], old), new)
        if cause:
            report = {"uri": uri, "version": self.versions[uri], "cause": cause}
            self.client.protocol.notify("undrift/changeCause", report)

    def reload(self, file, cause=None):
        self.replace(file, self.text(file), file.read_bytes().decode("utf-8-sig"), cause)

    def save(self, file):
        file.write_bytes(self.text(file).encode())
        params = types.DidSaveTextDocumentParams(document(file), self.text(file))
        self.client.text_document_did_save(params)

    def range_of(self, text, part):
        start = text.index(part)
        return types.Range(self._position(text[:start]), self._position(text[: start + len(part)]))

    def _position(self, prefix):
        codec, width = CODE_UNITS[self.encoding]
        lines = re.split(r"\r\n|\r|\n", prefix)
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // width)

    def _offset(self, text, position):
        codec, width = CODE_UNITS[self.encoding]
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position.line]
        return start + len(text[start:].encode(codec)[: position.character * width].decode(codec))

    def _change(self, uri, at, new):
        text = self.texts[uri]
        start, end = self._offset(text, at.start), self._offset(text, at.end)
        self.texts[uri] = text[:start] + new + text[end:]
        self.versions[uri] += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version=self.versions[uri], uri=uri),
                [types.TextDocumentContentChangePartial(range=at, text=new)],
            )
        )

    def _apply(self, params):
        changes = params.edit.document_changes
        self.edits += changes
        is_current = all(
            change.text_document.version == self.versions[change.text_document.uri]
            for change in changes
        )
        if not (self.accepts_edits and is_current):
            return types.ApplyWorkspaceEditResult(applied=False, failure_reason="it is read-only")
        for change in changes:
            for edit in reversed(change.edits):
                self._change(change.text_document.uri, edit.range, edit.new_text)
        return types.ApplyWorkspaceEditResult(applied=True)

    def _make_client(self):
        client = make_test_lsp_client()
        converter = client.protocol._converter

        # lsprotocol's own hook takes a code action that has a command for a bare command.
        def action_or_command(data, _):
            kind = types.Command if isinstance(data["command"], str) else types.CodeAction
            return converter.structure(data, kind)

        converter.register_structure_hook(types.Command | types.CodeAction, action_or_command)

        @client.feature("undrift/status")
        def status(params):
            self.statuses.append(params)

        @client.feature("undrift/marks")
        def marks(params):
            self.marks[params.uri] = params

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            return self._apply(params)

        @client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh_lenses(_):
            self.lens_refreshes += 1

        @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def question(params):
            if self.buttons_to_press is None:
                raise JsonRpcMethodNotFound
            self.questions.append(params.message)
            return next((a for a in params.actions if a.title in self.buttons_to_press), None)

        handle = client.protocol.handle_message

        def handle_and_tell(message):
            handle(message)
            self._news.set()

        client.protocol.handle_message = handle_and_tell
        return client


def document(file):
    return types.TextDocumentIdentifier(file.as_uri())


def workspace_folder(folder):
    return types.WorkspaceFolder(uri=folder.as_uri(), name=folder.name)
