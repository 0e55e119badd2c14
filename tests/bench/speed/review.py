"""A review of a few edits in a long file, against one tree-sitter parse of that file."""

import _pydecimal
import ast
import time
from functools import partial
from pathlib import Path

import tree_sitter
import tree_sitter_python

from tests.bench.speed.measure import Row, ratio, seconds
from undrift import review

ROUNDS = 25
FUNCTION = '''\
def rule_{0}(order, rate):
    """Price rule {0}."""
    # applies to region {1}
    total = order.amount * {1}.5 + rate
    if total > {0}:
        total -= order.discount
    log("rule {0}", total)
    return round(total, 2)


'''
SOURCES = {
    "Python's _pydecimal.py": Path(_pydecimal.__file__).read_text(encoding="utf-8"),
    "600 short functions": "".join(FUNCTION.format(n, n % 13) for n in range(600)),
}
_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
_cpu = partial(seconds, clock=time.process_time)


def rows(only):
    for name, source in SOURCES.items():
        if only in name:
            rounds = [_round(f"{source}# round {number}\n") for number in range(ROUNDS)]
            cold, again = (ratio((each[n], each[0]) for each in rounds) for n in (1, 2))
            yield Row(f"cold review, {name}", cold, 2.5, "parses")
            yield Row(f"review after one more edit, {name}", again, 0.5, "parses")


def edited(source):
    """A request, and the source with three numbers changed far apart, and then with a fourth."""
    lines = source.encode().splitlines(keepends=True)
    numbers = sorted(
        (node.lineno - 1, node.end_col_offset, function.name)
        for function in ast.walk(ast.parse(source))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value
    )
    chosen = [numbers[len(numbers) * share // 9] for share in (1, 5, 8, 3)]
    versions = []
    for line, column, _ in chosen:
        lines[line] = lines[line][:column] + b"7" + lines[line][column:]
        versions.append(b"".join(lines))
    return f"Fix the number in {chosen[0][2]}", *versions[-2:]


def _round(source):
    """No round has seen its text before, so that each starts cold."""
    request, *versions = edited(source)
    before = {"long.py": source.encode()}
    reviews = (partial(review, before, {"long.py": after}, request) for after in versions)
    return _cpu(partial(_PARSER.parse, before["long.py"])), *map(_cpu, reviews)
