"""What may leave the machine. Text goes in, findings come out; the rules are data."""

from cdpchat_policy.finding import Finding
from cdpchat_policy.policy import CustomRule, Policy
from cdpchat_policy.quoting import masked, quoted
from cdpchat_policy.scanner import scan

__all__ = ["CustomRule", "Finding", "Policy", "masked", "quoted", "scan"]
