"""Values with an inner structure, such as a checksum, made at run time.

The checksums are worked out here in another way than in the product, so each tests the other.
"""

import string
import uuid

DIGITS, LETTERS = string.digits, string.ascii_uppercase
IBAN_BODIES = {"DE": (0, 18), "GB": (4, 14), "NL": (4, 10), "ES": (0, 20), "FR": (0, 23)}


def draw(random, count, alphabet=DIGITS):
    return "".join(random.choices(alphabet, k=count))


def shaped(value, shape):
    """The value's characters in place of each `#`."""
    return shape.replace("#", "{}").format(*value)


def in_fours(value, separator=" "):
    return separator.join(value[at : at + 4] for at in range(0, len(value), 4))


def wrong(value):
    return value[:-1] + str((int(value[-1]) + 1) % 10)


def card(random, prefixes=("4", "51", "55", "2221", "6011"), length=16):
    body = random.choice(prefixes)
    body += draw(random, length - 1 - len(body))
    products = "".join(str(int(d) * (2 - place % 2)) for place, d in enumerate(reversed(body)))
    return body + str(-sum(map(int, products)) % 10)


def amex(random):
    return card(random, ("34", "37"), 15)


def iban(random):
    country = random.choice(list(IBAN_BODIES))
    letters, digits = IBAN_BODIES[country]
    body = draw(random, letters, LETTERS) + draw(random, digits)
    number = "".join(str((DIGITS + LETTERS).index(char)) for char in f"{body}{country}00")
    return f"{country}{98 - int(number) % 97:02}{body}"


def ssn(random):
    return f"{random.randint(1, 665):03}{random.randint(1, 99):02}{random.randint(1, 9999):04}"


def with_checks(body, weights):
    for row in (weights[1:], weights):
        rest = sum((ord(char) - 48) * weight for char, weight in zip(body, row, strict=True)) % 11
        body += str(0 if rest < 2 else 11 - rest)
    return body


def cpf(random):
    return with_checks(draw(random, 9), range(11, 1, -1))


def cnpj(random, alphanumeric=False):
    root = draw(random, 8)
    if alphanumeric:
        root = draw(random, 7, DIGITS + LETTERS) + random.choice("GHJKLMNPQRSTUVWXYZ")
    return with_checks(root + "0001", [6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2])


CPF, CNPJ = "###.###.###-##", "##.###.###/####-##"

MAKERS = {
    "uuid": lambda random: str(uuid.UUID(int=random.getrandbits(128), version=4)),
    "card": card,
    "card_spaced": lambda random: in_fours(card(random)),
    "card_dashed": lambda random: in_fours(card(random), "-"),
    "card_wrong": lambda random: in_fours(wrong(card(random))),
    "amex_spaced": lambda random: shaped(amex(random), "#### ###### #####"),
    "iban": iban,
    "iban_spaced": lambda random: in_fours(iban(random)),
    "iban_lower": lambda random: in_fours(iban(random)).lower(),
    "iban_wrong": lambda random: wrong(iban(random)),
    "ssn": lambda random: shaped(ssn(random), "###-##-####"),
    "ssn_spaced": lambda random: shaped(ssn(random), "### ## ####"),
    "ssn_bare": ssn,
    "cpf": lambda random: shaped(cpf(random), CPF),
    "cpf_bare": cpf,
    "cpf_wrong": lambda random: shaped(wrong(cpf(random)), CPF),
    "cnpj": lambda random: shaped(cnpj(random), CNPJ),
    "cnpj_bare": cnpj,
    "cnpj_alnum": lambda random: shaped(cnpj(random, alphanumeric=True), CNPJ),
    "cnpj_lower": lambda random: cnpj(random, alphanumeric=True).lower(),
    "cnpj_wrong": lambda random: shaped(wrong(cnpj(random)), CNPJ),
}
