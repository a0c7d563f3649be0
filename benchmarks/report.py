"""The results as a table, and as a chart."""

import math

TARGETS = {
    "follow_up_vs_import": 3,
    "new_chat_vs_import": 4,
    "help_vs_import": 1.5,
    "mcp_vs_import": 1.1,
    "claude_vs_chatgpt": 1.5,
    "token_p50_vs_floor": 1.1,
    "token_p50_vs_playwright": 0.65,
    "extension_vs_direct": 2.0,
    "finish_vs_polling": 0.02,
    "send_vs_playwright": 1.0,
    "stop_vs_playwright": 1.0,
    "cpu_vs_playwright": 0.2,
    "five_tabs_vs_one": 1.5,
    "growth_10x": 12,
}
CHARTED = {
    "socket": "Raw socket, no browser",
    "tap": "Bare CDP tap (the floor)",
    "library": "cdpchat",
    "playwright": "Playwright, observer",
    "polling": "Polling every 250 ms",
}


def table(results):
    lines = [f"{'ratio':<28}{'measured':>10}{'at most':>10}"]
    for name, value in results["ratios"].items():
        verdict = "" if value <= TARGETS[name] else "  missed"
        lines.append(f"{name:<28}{value:>10.3f}{TARGETS[name]:>10g}{verdict}")
    if tokens := results.get("token_ms"):
        lines.append(f"\n{'token_ms':<28}{'p50':>10}{'p99':>10}")
        lines += [f"  {n:<26}{ms['p50']:>10.2f}{ms['p99']:>10.2f}" for n, ms in tokens.items()]
    for title, rows in results.items():
        if title not in ("ratios", "token_ms"):
            lines += [title, *(f"  {name:<26}{value:>10.1f}" for name, value in rows.items())]
    return "\n".join(lines)


def chart(token_ms):
    def x(ms):
        return 190 + 130 * math.log10(ms / 0.1)

    def text(left, top, words, anchor="start"):
        return f'<text x="{left:.0f}" y="{top}" text-anchor="{anchor}">{words}</text>'

    parts = [text(16, 26, "From the server's write of a token to the caller: median, and p99")]
    for ms in (0.1, 1, 10, 100):
        parts += [
            f'<path d="M{x(ms):.0f} 42V200" stroke="#ddd"/>',
            text(x(ms), 218, f"{ms:g} ms", "middle"),
        ]
    for row, (name, label) in enumerate(CHARTED.items()):
        top, p50, p99 = 60 + 30 * row, token_ms[name]["p50"], token_ms[name]["p99"]
        colour = "#0969da" if name == "library" else "#8c959f"
        parts += [
            text(176, top + 5, label, "end"),
            f'<path d="M{x(p50):.0f} {top}H{x(p99):.0f}" stroke="{colour}" stroke-width="2"/>',
            f'<circle cx="{x(p50):.0f}" cy="{top}" r="6" fill="{colour}"/>',
            text(x(p50) - 11, top + 5, f"{p50:.3g}", "end"),
        ]
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 234" font-family="sans-serif"'
    )
    ground = '<rect width="680" height="234" fill="#fff"/>'
    return "\n".join([f'{opening} font-size="13">', ground, *parts, "</svg>\n"])
