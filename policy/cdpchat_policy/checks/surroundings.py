"""What the text around a number says that it is. Every look is bounded, so scans stay linear."""

import re
import unicodedata
from enum import Enum, auto


class Label(Enum):
    PHONE = auto()
    CONTACT = auto()  # "Call", "reach": these suggest a phone, and have other uses.
    CARD = auto()
    SSN = auto()
    CPF = auto()
    CNPJ = auto()
    DOCUMENT = auto()
    OTHER = auto()  # Names something that is not personal: an id, a time, a size.


_VOCABULARY = {
    Label.PHONE: "phone telephone cellphone phonenumber phoneno mobile cell tel ph fax landline"
    " msisdn whatsapp whats zap wa wpp telefone fone celular cel fixo telefono movil tlf telf",
    Label.CONTACT: "call called calling dial text sms reach reached contact ring ligue ligar liga"
    " contato chama chame llama llame llamar llamame contacto",
    Label.CARD: "card cardnumber creditcard cc ccn ccnum pan visa mastercard amex discover diners"
    " jcb maestro elo hipercard unionpay credit debit cartao credito debito tarjeta",
    Label.SSN: "ssn ss social",
    Label.CPF: "cpf",
    Label.CNPJ: "cnpj",
    Label.DOCUMENT: "tax taxid taxpayer tin national document documento doc pix contribuinte",
    Label.OTHER: "id uid uuid guid pid pk snowflake order invoice ticket tracking serial sku part"
    " ref reference txn transaction trace span job build run batch seq sequence version"
    " timestamp ts time epoch date at ms ns millis nanos created updated expires mtime exp iat"
    " size byte length count total sum amount balance offset delta seed nonce hash checksum crc"
    " isbn issn ean gtin upc barcode imei iccid inode max min limit lat lon lng duration elapsed"
    " model item product lot shipment port commit pedido protocolo nota fatura rastreio lote"
    " versao orden factura po index",
}
_LABELS = {word: label for label, words in _VOCABULARY.items() for word in words.split()}
_FILLER = re.compile("number|num|no|nr|n|is|was|numero|e|es|de|do|del|code|codigo")
_WORD = re.compile(r"[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# A word that has had its own number, or that ended a sentence, names nothing further on.
_SPENT = re.compile(r"[A-Za-rt-z][ :=#]{1,3}[0-9]+[,:]?\Z|[a-z]{4}[.!?]\Z")
_REACH = 64
_LABEL_WORDS = 7
_AFTERWORD = re.compile(r" ?\((\w{2,12})\)| (?:is|é|es) (?:my|o meu|meu|mi) (\w{2,12})")

_JOINED_BEFORE = re.compile(r"(?:[0-9]|[0-9][.-]|([A-Za-z][_-]?))\Z")
_JOINED_AFTER = re.compile(r"[A-Za-z0-9]|[_-][A-Za-z0-9]|\.[0-9]")
_QUANTITY = re.compile(r"(?:[#$/]|[ (\[=,]-|[0-9a-z)] (?:[*/%+]|<<|>>) )\Z")
_UNIT = re.compile(r" (?:bytes|[mnu]s|(?:milli|micro|nano)?seconds|rows|[*%] )\b")
_NUMBER_BEFORE = re.compile(r"(?<![:/-])\b[0-9]+ {1,8}\Z")
_NUMBER_AFTER = re.compile(r" {1,8}[0-9]+\b(?![:/-])")

_LINE_REACH = 400
_TABLE_REACH = 2000
_HEADING = re.compile(r"\n([^\n0-9]*[A-Za-z]{2}[0-9]?[^\n0-9]*)(?=\n)")
_QUOTED_CELL = re.compile(r'"[^"\n]*"')


def label_of(text: str, start: int, end: int) -> Label | None:
    """The nearest word that names the value: before it, just after it, or atop its column."""
    before = text[max(0, start - _REACH) : start]
    # A value may stand alone under its label.
    line = before.rstrip(" \t\r\n\"'[-*").rpartition("\n")[2]
    label = _nearest(line)
    if label is None and (after := _AFTERWORD.match(text, end)):
        label = _nearest(after[1] or after[2])
    return _nearest(_column_heading(text, start)) or label


def stands_alone(text: str, start: int, end: int) -> bool:
    """Not a piece of a longer number, a hash or a name, though it may be glued to its label."""
    if _JOINED_AFTER.match(text, end):
        return False
    joined = _JOINED_BEFORE.search(text, max(0, start - 2), start)
    if joined is None:
        return True
    last_word = re.split("[^A-Za-z0-9]", text[max(0, start - 16) : start].rstrip("_-"))[-1]
    return bool(joined[1]) and len(last_word) > 2 and _word(last_word) not in (None, Label.OTHER)


def among_numbers(text: str, start: int, end: int) -> bool:
    """In a row of numbers, where spaces do not tell where one value ends."""
    return bool(
        _NUMBER_BEFORE.search(text, max(0, start - 32), start) or _NUMBER_AFTER.match(text, end)
    )


def is_quantity(text: str, start: int, end: int) -> bool:
    """Bare digits that are signed, calculated with, measured, or part of a path."""
    return bool(_QUANTITY.search(text, max(0, start - 5), start) or _UNIT.match(text, end))


def digits_of(value: str) -> str:
    return re.sub("[^0-9]", "", value)


def _nearest(phrase: str) -> Label | None:
    if not phrase.isascii():
        phrase = unicodedata.normalize("NFKD", phrase).encode("ascii", "ignore").decode()
    words = [word.lower() for word in _WORD.findall(phrase)]
    words = [word for word in words if not _FILLER.fullmatch(word)][: -_LABEL_WORDS - 1 : -1]
    if not words:
        return None
    labels = [_word(word) for word in words]
    if words[0] == "at" and not phrase.rstrip(" :=\"'").endswith(("_at", "At")):
        labels[0] = None  # "Reach me at", unlike `created_at`.
    if words[:2] == ["reference", "for"]:
        labels[0] = None
    if labels[0] is Label.OTHER and not _SPENT.search(phrase):
        is_document = words[0] == "id" and labels[1:2] == [Label.DOCUMENT]
        return Label.DOCUMENT if is_document else Label.OTHER
    # Further off, a word such as "order" says nothing of this value.
    named = [label for label in labels if label not in (None, Label.OTHER)]
    return named[0] if named else None


def _word(word: str) -> Label | None:
    word = word.lower()
    return _LABELS.get(word) or (_LABELS.get(word[:-1]) if word.endswith("s") else None)


def _column_heading(text: str, start: int) -> str:
    """The name of the CSV or Markdown column that the value fills, or nothing."""
    before = text[max(0, start - _LINE_REACH) : start]
    if "\n" not in before or before.rstrip(" \"'")[-1:] not in tuple(",;\t|\n"):
        return ""
    left = before.rpartition("\n")[2]
    row = _QUOTED_CELL.sub("", left + text[start : start + _LINE_REACH].partition("\n")[0])
    delimiter = max(",;\t|", key=row.count)
    width = row.count(delimiter)
    if not width:
        return ""
    # The top of a long table is out of reach, unless the text begins with it.
    nearby = text[max(0, start - _TABLE_REACH) : start].rpartition("\n\n")[2]
    for region in (nearby, text[: min(start, _LINE_REACH)]):
        for heading in reversed(_HEADING.findall("\n" + region)):
            cells: list[str] = heading.split(delimiter)
            if len(cells) == width + 1 and all(cells[1:-1]) and (delimiter == "|" or cells[-1]):
                return cells[min(width, _QUOTED_CELL.sub("", left).count(delimiter))]
    return ""
