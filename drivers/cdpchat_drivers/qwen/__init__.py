"""Qwen. `docs/sites/qwen.md` describes its page and its wire format."""

from cdpchat_drivers.qwen.decoder import QwenDecoder as Decoder

__all__ = ["Decoder"]
