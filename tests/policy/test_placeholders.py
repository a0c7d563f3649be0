"""Finding a placeholder in the arguments of a tool call."""

from base64 import b64encode

import pytest

from cdpchat_policy.redaction import placeholder_in


@pytest.mark.parametrize("underscore", ["_", r"\_", r"\\_"])
@pytest.mark.parametrize("encode", [str, lambda text: b64encode(text.encode()).decode()])
def test_a_placeholder_is_found_escaped_or_in_base64_or_both(underscore, encode):
    text = encode("key = " + underscore.join(["redacted", "SECRET", "B" * 8]))
    for arguments in ({text: 1}, {"edits": [{"new": text}]}):
        assert placeholder_in(arguments) == "REDACTED_SECRET_BBBBBBBB"


def test_other_talk_of_redaction_is_no_placeholder():
    assert placeholder_in({"a": ["[REDACTED]", "REDACTED_SECRET", "abcd", 1, None]}) is None
