"""Text made safe for a terminal: a control code in it shows, and does not act."""

_VISIBLE_CONTROLS = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys(range(0x7F, 0xA0), 0xFFFD),
}


def harmless(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_VISIBLE_CONTROLS)
