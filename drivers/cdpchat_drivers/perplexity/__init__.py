"""Perplexity. `docs/sites/perplexity.md` describes its page and its wire format."""

from cdpchat_drivers.perplexity.decoder import PerplexityDecoder as Decoder

__all__ = ["Decoder"]
