"""What a file is for, going by its path."""

from __future__ import annotations

import re

_TEST = re.compile(
    r"(^|/)(tests?|specs?|__tests__|testdata|fixtures|test-d|e2e)/"
    r"|(^|/)(test_|spec_|conftest|tests?\.)[^/]*$|[._-](tests?"
    r"|spec)\.\w+$|[a-z](Tests?|Spec|IT)\.\w+$"
)
_MANIFEST = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|setup\.(py|cfg)"
    r"|(requirements|constraints)[\w.-]*\.(txt|in)"
    r"|Pipfile|Cargo\.toml|go\.mod|Gemfile|[\w-]+\.gemspec|pom\.xml|build\.gradle(\.kts)?"
    r"|composer\.json|Package\.swift|Podfile|[\w.-]+\.csproj|pubspec\.yaml)$"
)
_LOCK = re.compile(r"(\.lock|-lock\.(json|ya?ml)|(^|/)go\.sum|\.resolved|shrinkwrap\.json)$")
_SECRET = re.compile(
    r"(^|/)(\.env(\.(?!example|sample|template|dist)[^/]*)?"
    r"|[^/]+\.env|\.envrc|\.netrc|\.npmrc|\.pypirc"
    r"|\.pgpass|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|[^/]+\.(pem|key|tfvars)"
    r"|credentials|[^/]*(secrets?|credentials)[^/]*\.(json"
    r"|ya?ml|toml|ini|txt|properties|conf|cfg|xml))$",
    re.IGNORECASE,
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xltx", ".xltm")
_OFFICE = (*_WORKBOOKS, ".docx", ".docm", ".dotx", ".dotm", ".pptx", ".pptm", ".potx", ".ppsx")


def is_office(path: str) -> bool:
    return path.lower().endswith(_OFFICE)


def is_workbook(path: str) -> bool:
    return path.lower().endswith(_WORKBOOKS)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_manifest(path: str) -> bool:
    return _MANIFEST.search(path) is not None


def is_lock_file(path: str) -> bool:
    return _LOCK.search(path) is not None


def is_secret(path: str) -> bool:
    return _SECRET.search(path) is not None


def stem(path: str) -> str:
    """The name by which code imports the file: `orders` for `shop/orders.test.ts`."""
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]
