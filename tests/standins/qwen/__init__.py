from .site import Qwen

__all__ = ["Qwen"]
