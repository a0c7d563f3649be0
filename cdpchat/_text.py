"""Comparing texts."""


def agreeing(a: str, b: str) -> int:
    """How many characters agree, from the start."""
    if b.startswith(a):
        return len(a)
    differing = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, len(b))
