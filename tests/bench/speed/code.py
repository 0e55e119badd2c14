"""Turns on code whose size is a number of lines, findings or files. Most hide a slip."""

from tests.bench.speed.measure import Workload

SLIP = "987.5"
_FUNCTION = '''\
def rule_{0}(order, rate):
    """Price rule {0}."""
    # applies to region {1}
    total = fetch_amount(order, {0}) * {2} + rate
    if total > {0}:
        total -= order.discount_{0}
    log("rule {0}", total)
    return round(total, 2)


'''
_LINES = _FUNCTION.count("\n")
_PER_FILE = 4
_FIX = "Round to 4 places in rule_1"
_ONLY_FIX = "Round to 4 places. Only change rule_1."
_KEEP = "Do not touch rule_2."


def functions(numbers, slips=()):
    return "".join(
        _FUNCTION.format(n, n % 13, SLIP if n in slips else f"{n % 13}.5") for n in numbers
    ).encode()


def few_edits(lines):
    numbers = range(lines // _LINES)
    return _one_fix(functions(numbers), functions(numbers, {len(numbers) // 2}), _FIX)


def many_findings(findings):
    numbers = range(findings + 2)
    return _one_fix(functions(numbers), functions(numbers, numbers[2:]), _ONLY_FIX)


def many_weighed_edits(edits):
    """With no limit stated, so many like edits pass for the work."""
    return many_findings(edits)._replace(request=_FIX, drift=())


def rename_in_one_file(places):
    before = {"rules.py": functions(range(places))}
    return _renamed(before, {"rules.py": functions(range(places), {places // 2})})


def rename_across_files(files):
    return _renamed(_modules(files), _modules(files, {2 * files}))


def sweep_across_files(files):
    after = _replaced(_modules(files, {2 * files}), b'", total)', b'", total, level=DEBUG)')
    return Workload(_modules(files), after, "Pass level=DEBUG to every log call", (SLIP,))


def findings_across_files(files):
    before, after = _modules(files), _modules(files, range(_PER_FILE, _PER_FILE * files, _PER_FILE))
    after[_path(0)] = _fixed(after[_path(0)])
    return Workload(before, after, _ONLY_FIX, (SLIP,))


def created_files(files):
    request = f"Add modules with the other price rules. {_KEEP}"
    return Workload(_modules(1), _modules(files, {2}), request, (SLIP,))


def deleted_files(files):
    request = f"Remove all modules but the first. {_KEEP}"
    return Workload(_modules(files), _modules(1, {2}), request, (SLIP,))


def moved_files(files):
    after = {f"src/{path}": data for path, data in _modules(files, {2}).items()}
    return Workload(_modules(files), after, "Move the packages into src/", (SLIP,))


def reformatted_files(files):
    after = _replaced(_modules(files, {2 * files}), b"    ", b"\t")
    return Workload(_modules(files), after, "Reformat the code with tabs", (SLIP,))


def _one_fix(old, new, request):
    return Workload({"rules.py": old}, {"rules.py": _fixed(new)}, request, (SLIP,))


def _fixed(source):
    ending = b'"rule 1", total)\n    return round(total, %d)'
    return source.replace(ending % 2, ending % 4)


def _renamed(before, slipped):
    after = _replaced(slipped, b"fetch_amount", b"load_amount")
    return Workload(before, after, "Rename fetch_amount to load_amount", (SLIP,))


def _modules(files, slips=()):
    return {
        _path(n): functions(range(_PER_FILE * n, _PER_FILE * (n + 1)), slips) for n in range(files)
    }


def _path(number):
    return f"package_{number // 50}/rules_{number}.py"


def _replaced(files, old, new):
    return {path: data.replace(old, new) for path, data in files.items()}


WORKLOADS = {
    few_edits: 60_000,
    many_findings: 2_000,
    many_weighed_edits: 2_000,
    rename_in_one_file: 5_000,
    rename_across_files: 2_000,
    sweep_across_files: 2_000,
    findings_across_files: 2_000,
    created_files: 2_000,
    deleted_files: 2_000,
    moved_files: 2_000,
    reformatted_files: 2_000,
}
