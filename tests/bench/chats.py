"""Cases from commits that Aider made, whose message records the person's real prompt.

Nobody has labelled these edits, so they are taken as clean although about one in ten is not.
"""

import random
import re

from tests.bench import history

_PROMPT = re.compile(r"^(?:# )?USER: (.*?)(?=^(?:# )?ASSISTANT: )", re.MULTILINE | re.DOTALL)


def load(repo, count, seed, left_out=frozenset()):
    """Up to `count` commits that answer a single prompt, each also with a planted slip."""
    rng = random.Random(f"{repo.name}:{seed}")
    commits = (
        repo.git("rev-list", "--min-parents=1", "--max-parents=1", "--grep=USER: ", "HEAD")
        .decode()
        .split()
    )
    rng.shuffle(commits)
    for commit in (commit for commit in commits if commit not in left_out):
        prompts = _PROMPT.findall(
            repo.git("show", "-s", "--format=%B", commit).decode(errors="replace")
        )
        # A short reply leans on earlier prompts, which the message does not have.
        if len(prompts) != 1 or len(prompts[0].split()) < 5:
            continue
        if clean := history.clean_case(repo, commit, prompts[0].strip()):
            yield clean
            yield from history.drifted_cases(clean, repo, rng)
            if not (count := count - 1):
                return
