"""ChatGPT. `docs/sites/chatgpt.md` describes its page and its wire format."""

from cdpchat_drivers.chatgpt.decoder import ChatGptDecoder as Decoder

__all__ = ["Decoder"]
