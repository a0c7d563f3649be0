"""Claude. `docs/sites/claude.md` describes its page and its two wire formats."""

from cdpchat_drivers.claude.decoder import ClaudeDecoder as Decoder

__all__ = ["Decoder"]
