from .site import Gemini

__all__ = ["Gemini"]
