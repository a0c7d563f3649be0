from .site import Grok

__all__ = ["Grok"]
