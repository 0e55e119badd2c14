"""Steps that most workspace tests take."""

from contextlib import contextmanager

from tests.workspace.project import REQUEST
from undrift.engine.report.model import Side
from undrift.workspace.enums import Origin


@contextmanager
def turn(workspace, request=REQUEST, origin=Origin.CLI):
    yield workspace.start_turn(request, origin)
    workspace.stop_turn()


def alarms(workspace, buffers=None):
    return [entry for entry in workspace.view(buffers).findings if entry.is_alarm]


def finding(workspace, text, buffers=None):
    """The one open finding whose new text contains `text`."""
    (entry,) = (entry for entry in workspace.view(buffers).findings if text in entry.new)
    return entry


def after_span(entry):
    return next(span for span in entry.spans if span.side == Side.AFTER)


def revert(workspace, *entries):
    workspace.commit(workspace.plan_revert([entry.id for entry in entries]))


def revert_everything(workspace):
    view = workspace.view()
    revert(workspace, *view.findings, *view.summary.explained)


def changed_paths(workspace):
    return workspace.view().turns[-1].paths
