"""`«` and `»` mark what must be hidden. The rest of each text must stay."""

import re

import pytest

from undrift.engine.text.secrets import MASK, masked

# Put together here, so that no scanner takes this file for a leak.
BODY = "A1b2C3" * 6
DASHES = "-" * 5

SECRETS = [
    f"Push with «ghp_{BODY}» and tell me",
    f"key «sk-proj-{BODY}», then «AKIA{'QWERTY12' * 2}».",
    "«eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.c2lnbmF0dXJl» expired",
    "use «q7Zr2LmX9vKd4TnB8wHs3JcY6pFg» for now",
    "production:\n  user: app\n  pass: «hunter2Blue»\n  pool: 5\n",
    "  password: «swordfish»  # staging",
    "spring.datasource.password=«swordfish»",
    "password = «swordfish»\nport = 5432",
    "DB_PWD=«swordfish» ./run --fast",
    "export GITHUB_TOKEN=«abcdef»",
    'connect(host="db", password="«two words»", port=5432)',
    '{"apiKey": "«abc»", "retries": 3}',
    r'"{\"client_secret\": \"«abc»\", \"n\": 1}"',
    'password = "«a\\"b»" # why',
    "config['password'] = '«abc»';",
    "'pwd' => '«abc»',",
    'secret := "«abc»"',
    'API_KEY: str = "«abc»"',
    'if password == "«letmein»":',
    "<password>«swordfish»</password><port>1</port>",
    '<add key="DbPassword" value="«abc»" />',
    "define('DB_PASSWORD', '«s3cretWord»');",
    "Server=db;Pwd=«p@ss!word»;Database=shop",
    "https://example.com/?access_token=«abcdef»&page=2",
    "postgres://app:«p@ss:1»@db:5432/shop",
    "redis://:«swordfish»@cache",
    "login --password «swordfish» --user app",
    'curl -H "Authorization: Bearer «abc.def-ghi»" example.com',
    "The password is «hunter2Blue», so log in",
    "DB_PASSWORD_PROD: «hunter2Blue»",
    "STRIPE_KEY = '«a81f3c9e77d2»'",
    'password: "«cut0ff»',
    f"{DASHES}BEGIN RSA PRIVATE KEY{DASHES}\n«MIIE»\n«abcd»\n{DASHES}END RSA PRIVATE KEY{DASHES} x",
    f"{DASHES}BEGIN PRIVATE KEY{DASHES}\n«cut off»",
]
ORDINARY = [
    "token = next(tokens)",
    'token = "("',
    'pad_token = "[PAD]"',
    "max_tokens = 4096",
    "password_min_length = 12",
    "def login(user: str, password: str, token: Token = None):",
    "login(user=user, password=entered)",
    "self.password = raw",
    "password = new_password",
    "password = form.password",
    'password = os.environ["DB_PASSWORD"]',
    'password = ""',
    'login(password="", user="app")',
    "password: ${DB_PASSWORD}",
    "api_key: '{{ vault_key }}'",
    "password: string;",
    "sorted(rows, key=itemgetter(1))",
    'primary_key = "order_id"',
    "bypass = enabled",
    "tests pass: 12",
    "First pass: remove the comments",
    "Fix the password reset page, and make the tests pass",
    "The password is wrong",
    'tokenizer = "gpt2-large"',
    "Revert commit 3f9a1c0b7d2e4f6a8c1b3d5e7f9a0b2c4d6e8f01",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "convertUtf8ToBase64StringWithPadding",
    "src/main/java/com/Shop2/OrderService",
    "https://example.com:8080/users/@me",
    "git@example.com:shop/app.git",
]


@pytest.mark.parametrize("marked", SECRETS + ORDINARY)
def test_only_the_secrets_are_hidden(marked):
    hidden = re.sub("«.*?»", MASK, marked)
    assert masked(re.sub("[«»]", "", marked)) == hidden
    assert masked(hidden) == hidden
