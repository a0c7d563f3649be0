"""The check digits of cards, IBANs and Brazilian tax numbers. Values come without separators."""

from itertools import cycle


def luhn(digits: str) -> bool:
    plain, doubled = digits[::-2], digits[-2::-2]
    return (sum(map(int, plain)) + sum(sum(divmod(2 * int(d), 10)) for d in doubled)) % 10 == 0


def iban(value: str) -> bool:
    return int("".join(str(int(char, 36)) for char in value[4:] + value[:4])) % 97 == 1


def cpf(digits: str) -> bool:
    return len(digits) == 11 and _ends_in_two_checks(digits, top_weight=11)


def cnpj(value: str) -> bool:
    return len(value) == 14 and _ends_in_two_checks(value.upper(), top_weight=9)


def _ends_in_two_checks(value: str, top_weight: int) -> bool:
    # A letter counts as its distance from "0" in ASCII, as a digit does.
    numbers = [ord(char) - ord("0") for char in value]
    for place in (-2, -1):
        weighed = zip(reversed(numbers[:place]), cycle(range(2, top_weight + 1)))
        if -sum(number * weight for number, weight in weighed) % 11 % 10 != numbers[place]:
            return False
    return len(set(value)) > 1  # One repeated digit can pass, and is never issued.
