"""What the scorer and the check of re-saved files both ask of a report."""


def broken_guarantees(report, before, after):
    result = report.to_dict()
    if report.revert([entry["id"] for entry in result["findings"] + result["explained"]]) != before:
        yield "reverting every id does not give before"
    if report.revert([]) != after:
        yield "reverting none does not give after"


def describe(entry):
    return f"{entry.get('severity', 'explained')} [{entry['rule']}] {entry['message']}"
