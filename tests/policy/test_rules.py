"""Every rule against its own examples."""

from random import Random

import pytest

from cdpchat_policy import scan
from cdpchat_policy.rulebook import as_bytes, rules

from .examples import expand, fill

DRAWS = 20

every_rule = pytest.mark.parametrize("rule", rules(), ids=lambda rule: rule.name)


@every_rule
def test_it_finds_its_examples_exactly(rule):
    assert rule.examples
    for template in rule.examples:
        for seed in range(DRAWS):
            text, spans = expand(template, Random(seed))
            assert spans, template
            assert list(rule.find(text, as_bytes(text))) == spans, text
            found = [f for f in scan(text) if f.category == rule.category]
            assert all(any(f.start <= a and b <= f.end for f in found) for a, b in spans), text


@every_rule
def test_no_rule_finds_its_counterexamples(rule):
    for template in rule.counterexamples or ():
        for seed in range(DRAWS):
            text = fill(template, Random(seed))
            assert scan(text) == [], text


def test_names_are_unique():
    assert len({rule.name for rule in rules()}) == len(rules())
