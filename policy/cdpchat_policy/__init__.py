"""What may leave the machine. Text goes in, findings come out; the rules are data."""

from cdpchat_policy.policy import Policy
from cdpchat_policy.scanner import Finding, scan

__all__ = ["Finding", "Policy", "scan"]
