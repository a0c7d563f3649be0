"""Secrets known by their context: every kind of value in every kind of place."""

import string
from random import Random

import pytest

from cdpchat_policy import scan

from .examples import expand, fill

KEYS = [
    "{alnum:20}",
    "{alnum:40}",
    "{hex:32}",
    "{HEX:64}",
    "{uuid}",
    "{base64:43}=",
    "{urlsafe:32}",
    "{loweralnum:24}",
    "{upperalnum:20}",
    "{alpha:24}",
    "{alnum:300}",
]
PASSWORDS = [
    *KEYS,
    "{alnum:8}",
    "{alnum:12}",
    "hunter{digits:2}",
    "Summer{digits:4}!",
    "Tr{digits:1}ub4dor&3",
    "P@ssw{digits:1}rd!",
    "Blue-Falcon-{digits:2}",
    "maple_river{digits:2}",
    "purple-monkey-river-lamp",
    "{symbols}",
    "{symbols}",
    "{symbols}",
]
PASSWORD_PLACES = [
    "DB_PASSWORD=§\n",
    "export SMTP_PASS='§'",
    "+MYSQL_PWD=§\n",
    "docker run -e POSTGRES_PASSWORD=§ postgres",
    '{"user": "app", "password": "§"}',
    '{\\"password\\":\\"§\\"}',
    "db:\n  password: §\n  port: 1",
    "[db]\npasswd = §\n",
    "spring.datasource.password=§\n",
    'private static final String DB_PASSWORD = "§";',
    'let password: &str = "§";',
    'var adminPassword string = "§"',
    'connect(user="app", pwd="§")',
    "config['password'] = '§'",
    "$env:DB_PASSWORD = '§'",
    "INFO login user=bob password=§ ip=unknown",
    "Server=db;Uid=app;Pwd=§;Database=shop",
    "The password is §.",
    "(the password for the staging database is §), thanks",
    "Use password: §, then retry",
    "a senha do banco é §",
    "mi contraseña es §",
    "- **Password**: `§`",
    "SENHA_BANCO=§",
    "tool --password § --verbose",
    "tool --password=§ --verbose",
    "mysql -h db -u root -p'§' shop",
    "curl -u 'app:§' https://example.com",
    "mongodb+srv://app:§@cluster.internal/db",
    "CREATE USER app IDENTIFIED BY '§';",
    "define('DB_PASSWORD', '§');",
    'os.environ.get("DB_PASSWORD", "§")',
    '<property name="password" value="§"/>',
    "- name: DB_PASSWORD\n  value: §\n",
    "machine example.com login me password §",
]
KEY_PLACES = [
    "API_KEY=§",
    "WEATHER_KEY=§",
    "SECRET_KEY_BASE=§",
    "  token: §",
    "client_secret = '§'",
    "const authToken = `§`;",
    '{"x-api-key": "§"}',
    'req.Header.Set("X-Api-Key", "§")',
    'req.Header.Set("Authorization", "Bearer §")',
    "curl -H 'Authorization: Bearer §' x",
    "Cookie: lang=en; session=§; theme=dark",
    "GET /v1/items?api_key=§&page=2 HTTP/1.1",
    "my API key for staging is §, is it wrong?",
    "Here is my token: §)",
    "I used the access token § and got a 401",
    "Secret access key: §",
    "//registry.example.com/:_authToken=§",
    "signing_key: >-\n  §\n",
]
INNOCENT = """
password = args.password
self.password = password
password = getpass.getpass("Password: ")
password = input("Password: ") or ask("Again: ")
password: Optional[str] = None
password: string;
  password: hashedPassword,
token = lexer.next()
token = tokens[i+1]
secret = base64.b64decode(raw)
password_min_length = 8
max_tokens: 4096
token_type: "bearer"
secret_name = "prod/db/credentials"
secretName: app-tls-2024
key_file = "/etc/ssl/server.key"
primary_key = "{uuid}"
idempotency_key: {uuid}
password_hash = "{hex:64}"
commit: {hex:40}
"integrity": "sha512-{base64:86}=="
"js-tokens": "^4.0.0",
"password": "Mot de passe"
"password": "Contraseña"
"confirmPassword": "Confirm your password"
password: <password>
password: "********"
API_KEY=xxxxxxxxxxxxxxxx
API_KEY=your_api_key_here
DB_PASSWORD=changeme
DB_PASSWORD=$DB_PASSWORD
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD=${DB_PASSWORD:?required}
DB_PASSWORD=
password: "{{ vault_db_password }}"
password: !vault |
print("password=%s" % password)
url = f"postgres://{user}:{password}@{host}/db"
apiKey: process.env.API_KEY,
token: secrets.GITHUB_TOKEN
password: vault:secret/data/db#password
secret: arn:aws:secretsmanager:us-east-1:000000000000:secret:db-AbC123
TOKEN_ENV = "GITHUB_TOKEN"
tokenizer = "cl100k_base"
bypass = "cache-level2"
The password is required and the token is expired.
The password is case-sensitive.
Invalid password: please try again
--- PASS: TestLogin2 (0.00s)
The token is 256-bit and the key is RSA-2048.
my password is wrong.
private_key = ed25519.Ed25519PrivateKey.from_private_bytes(raw)
t={email:!0,password:!0,range:!0}
password: %env(DB_PASS)%
OLDPWD=/home/x/project2
Authorization: Bearer ${TOKEN}
ssh://git@example.com:2222/repo.git
http://localhost:8080/users/me@example.com
pwd 2>/dev/null
CREDS="--from-file=$HOME/.kube/config"
t.pass('No IPv6 loopback interface')
kubectl delete secret front50-config --namespace shop
echo "These jobs did not pass: $(echo $bad)"
index b3408bf..0078518 100644
dir=$(cd "$1" && pwd 2>&1)
gh auth token 2>/dev/null
tests still pass: `npx vitest run`
- All checks pass: `cargo test --workspace -j2`
Both suites pass: 1204/1204
    withCredentials: defaultToConfig2,
git config "credential.https://a%20b.example/.helper" store
Get a token: `gh auth login --web`
      '@inquirer/password': 5.1.1(@types/node@26.2.0)
  '@inquirer/password@5.1.1(@types/node@26.2.0)':
    "@octokit/auth-token": ["@octokit/auth-token@6.0.0", "", {}, "sha512-{base64:86}=="],
"registry-auth-token": "npm:registry-auth-token@5.0.2",
"@acme/secret": "workspace:^1.2.0",
"@acme/password": ">=1.2.0 <3",
"js-tokens": "^3.0.0 || ^4.0.0",
secret = "1.2.3+build.5"
github.com/acme/go-password v0.3.1 h1:{base64:43}=
github.com/acme/secret v0.0.0-20240101120000-{hex:12}
| `OPENAI_API_KEY` | `gpt-4o-mini` |
| OpenAI | OPENAI_API_KEY | gpt-4.1-2025-04-14 |
| `ANTHROPIC_API_KEY` | `claude-sonnet-4-5-20250929` |
| `TOGETHER_API_KEY` | `meta-llama/Llama-3.3-70B-Instruct-Turbo` |
| `HF_TOKEN` | Qwen/Qwen2.5-72B-Instruct |
Set OPENAI_API_KEY (gpt-4o-mini is the default).
With `GEMINI_API_KEY`, `gemini-2.5-flash` is used.
- `OPENAI_API_KEY`: `o3-mini` and others
("OPENAI_API_KEY", "gpt-4o-mini"),
"OPENAI_API_KEY": "openai:gpt-5.2",
access_token="access-1", refresh_token="rt-456"
client_secret="m2m-secret"
API_KEY=abc123
access_token = "token123"
secret: "a-secret-of-at-least-32-characters"
apiKey: "sk-ant-test-key-2"
password = "test-password-123"
SECRET = "synthetic-client-secret-1"
@requirement("client-auth:discovery:fallback-order")
Store(path, encryption_key=None).save(KEY, value)
# No refresh token: RFC-9700 says why
let osAccessKey = isMacOSX ? a : b
POSTGRES_PASSWORD: postgres
run_snippet("pass", "python3.13")
const HOOK_KEY = "__xyzDevSvcHook_v2"
export { hashPassword$1 as hashPassword, verifyPassword$1 as verifyPassword }
"key": "Linux-node-{hex:40}"
setdefault("id_token_encrypted_response_enc", "A128CBC-HS256")
Cookie: session_id=1234567890abcdef
https://user:url-password-617@api.example.test/
""".strip().splitlines()


def make(template, random):
    symbols = random.choices(string.ascii_letters + string.digits + "!@#$%^&*-_+", k=16)
    return fill(template, random).replace("{symbols}", "".join(symbols))


def redact(text):
    for finding in reversed(scan(text)):
        text = text[: finding.start] + "REDACTED_SECRET_7K3QX2" + text[finding.end :]
    return text


@pytest.mark.parametrize(
    ("place", "templates"),
    [(place, PASSWORDS) for place in PASSWORD_PLACES] + [(place, KEYS) for place in KEY_PLACES],
)
@pytest.mark.lengthy
def test_whole_values_are_found_and_their_redaction_scans_clean(place, templates):
    random = Random(place)
    drawn = [make(template, random) for template in templates * 8]
    missed = []
    for value in drawn:
        text, start = place.replace("§", value), place.index("§")
        if not any(f.start <= start and start + len(value) <= f.end for f in scan(text)):
            missed.append(value)
        assert scan(redact(text)) == [], text
    assert len(missed) <= 0.03 * len(drawn), missed


@pytest.mark.parametrize("template", INNOCENT)
def test_look_alikes_are_left_alone(template):
    assert scan(fill(template, Random(0))) == []


@pytest.mark.parametrize(
    "template",
    [
        "pwd «2Winter>{digits:4}»",
        "user ana, pass: `«Winter{digits:4}»`",
        "the db pass: «Winter{digits:4}»",
        "password: `«purple monkey river lamp»`",
        "password: «5.1.1(Winter@{digits:4})»",
        'password = "«winter@{digits:4}»"',
        'password = "«winter@1.2.3»"',
        'password = "«claude-{digits:4}»"',
        "| `OPENAI_API_KEY` | `«{alnum:32}»` | gpt-4o |",
        "OPENAI_API_KEY=«gpt-4o-{alnum:24}»",
        "API_KEY=«test-{hex:32}»",
        "API_KEY=«blue-falcon-{digits:2}»",
        "JWT_SECRET=«acme-prod-secret-2024»",
        "password: «super_secret_123»",
        'api_key = "«my_secret_pass_9»"',
        'api_key = "«dragon-7b»"',
        "DB_PASSWORD=«1.0(a@1.2.3{alnum:9}»",
        "password: «abc123»",
        'connect(pwd="«abc123»")',
        "DB_PASSWORD=«True&Blue{digits:2}»",
        "DB_PASSWORD=«null;{alnum:12}»",
        "DB_PASSWORD=«>&2!{alnum:10}»",
        'password: "«correct-horse-battery-test»"',
        'password: "«wrong-turn-tiger-7»"',
        'api_key = "«claude-lykutwudjusl-lulqgxwoxkzv»"',
        'api_key = "«key-rblttittqrjs4»"',
        "SECRET_KEY=«gemini-rising-{digits:2}»",
        "API_KEY=«tiger_at_dawn_01»",
        'api_key = "«session-tiger-9»"',
        "Authorization: Bearer «session-tiger-9»",
        "SECRET_KEY=«falcon-secret-7»",
        "SECRET_KEY=«nova-falcon-7»",
        "DB_PASSWORD=«falcon_demo_7»",
        "DB_PASSWORD=«acme-test-pass-1»",
        "https://admin:«hunter{digits:2}»@db.example.com/",
    ],
)
def test_a_secret_that_resembles_a_look_alike_is_found(template):
    text, spans = expand(template, Random(0))
    assert [(found.start, found.end) for found in scan(text)] == spans
