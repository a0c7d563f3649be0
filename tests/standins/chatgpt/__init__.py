from .site import ChatGPT

__all__ = ["ChatGPT"]
