"""DeepSeek. `docs/sites/deepseek.md` describes its page and its wire format."""

from cdpchat_drivers.deepseek.decoder import DeepSeekDecoder as Decoder

__all__ = ["Decoder"]
