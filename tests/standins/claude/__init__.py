from .site import Claude
from .steps import Presented, Report, Tool

__all__ = ["Claude", "Presented", "Report", "Tool"]
