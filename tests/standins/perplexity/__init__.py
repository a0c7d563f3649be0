from .site import Perplexity
from .wire import Report

__all__ = ["Perplexity", "Report"]
