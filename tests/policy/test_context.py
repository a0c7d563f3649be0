"""Secrets known by their context: every kind of value in every kind of place."""

import string
from random import Random

import pytest

from cdpchat_policy import scan

from .examples import fill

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
