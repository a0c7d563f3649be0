from .site import Perplexity

__all__ = ["Perplexity"]
