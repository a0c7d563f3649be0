"""Judgements that a pattern cannot make. A rule names its own as `module.function`."""
