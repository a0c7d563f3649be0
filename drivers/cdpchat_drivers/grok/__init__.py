"""Grok. `docs/sites/grok.md` describes its page and its wire format."""

from cdpchat_drivers.grok.decoder import GrokDecoder as Decoder

__all__ = ["Decoder"]
