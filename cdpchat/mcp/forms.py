"""The form in which each client gets its results."""

from attrs import frozen


@frozen
class Form:
    """Whether structured content repeats a result's text, and how large the two may be.

    The size is of JSON in UTF-8, which follows tokens better than characters do.
    """

    structured: bool = True
    max_bytes: int = 30_000  # Claude Code cuts at 50,000, and Gemini CLI at 40,000.
    max_lines: int = 1900  # OpenCode keeps 2,000.


# Agents get text alone. Given structured content, Claude Code and Codex show their model only
# that: the answer as an escaped string, and in Codex without its images.
_AGENTS = {
    "claude-code": Form(structured=False),
    # What Codex keeps for a model that it does not know.
    "codex-mcp-client": Form(structured=False, max_bytes=12_000),
    "gemini-cli-mcp-client": Form(structured=False),
    "opencode": Form(structured=False),
}


def form_for(client: str) -> Form:
    """By the name that the client gives. One that we do not know may be a program."""
    return _AGENTS.get(client, Form())
