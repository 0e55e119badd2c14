COLUMNS = ("slip", "comment", "loss", "edit")
BIAS = {
    k: 3 for k in ("value-changed", "logic-changed", "comment-lost", "code-lost", "test-weakened")
}
WEIGHTS = {
    "request in the change": (-4,) * 4,
    "follows by content": (-4,) * 4,
    "group's share": (-2,) * 4,
}
