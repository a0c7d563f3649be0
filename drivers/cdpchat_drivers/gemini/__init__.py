"""Gemini. `docs/sites/gemini.md` describes its page and its wire format."""

from cdpchat_drivers.gemini.decoder import GeminiDecoder as Decoder

__all__ = ["Decoder"]
