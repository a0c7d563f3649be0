from .site import Plain

__all__ = ["Plain"]
