from .site import Claude
from .steps import Tool

__all__ = ["Claude", "Tool"]
