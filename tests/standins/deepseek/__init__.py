from .site import DeepSeek

__all__ = ["DeepSeek"]
