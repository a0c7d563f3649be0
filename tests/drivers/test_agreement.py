import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdpchat_drivers.agreement import wire_lacks

WIRE = r"""## Brewing *green* tea

Heat the water to 80&nbsp;°C, don't boil it.[1][2] See [the "guide"](https://t.test/a_(b) "Tip") for R&amp;D notes.

3. Warm the pot with $q = mc\Delta T$ of heat first.
4. Steep snake\_case leaves for **two** minutes<sup>[3]</sup> and pour.

| Leaf | Time |
|---|---|
| Sencha | 1 min<br>or less |

```python
print(cups[1] + 2)
```
"""  # noqa: E501
PAGE = [
    "Brewing green tea",
    "Heat the water to 80\xa0°C, don’t boil it.\n See the “guide” for R&D notes.",
    "Warm the pot with \n of heat first.",
    "Steep snake_case leaves for two minutes\n and pour.",
    *("Leaf", "Time", "Sencha", "1 min\nor less"),
    "print(cups[1] + 2)\n",
]
LABELS = [
    "Copy",
    "python",
    "Thought for 3s",
    "wikipedia +2",
    "Pensou por 3 s",
    "コードをコピーする",
]


@given(st.integers(0, len(PAGE) - 1), st.integers(0, 80))
def test_a_page_that_is_behind_agrees(whole, characters):
    assert not wire_lacks([*PAGE[:whole], PAGE[whole][:characters]], WIRE)


@given(st.lists(st.tuples(st.integers(0, len(PAGE)), st.sampled_from(LABELS))))
def test_labels_never_count(labels):
    page = PAGE.copy()
    for index, label in labels:
        page.insert(index, label)
    assert not wire_lacks(page, WIRE)


@pytest.mark.parametrize(
    ("passage", "wire"),
    [
        ("1. Warm the pot before you pour.", "- Warm the pot before you pour."),
        ("Tea is hot.wikipedia+2 It is wet.bbc +1", "Tea is hot.[1] It is wet.[2]"),
        ("Tea britannica is a hot drink 1 2 3.", "Tea[4] is a hot drink[5]."),
        ("Read [the guide](https://t.te", "Read [the guide](https://t.test/) now"),
        ("Use <b> for bold text, always.", r"Use `<b>` for <em>bold</em> text, always."),
        ("お茶は熱い飲み物です。", 'お茶は<span class="x">熱い</span>**飲み物**です。[1]'),
        ("Ｎｏ．", "No."),
        ("Copy", "$x$"),
        ("", ""),
    ],
)
def test_formatting_never_counts(passage, wire):
    assert not wire_lacks([passage], wire)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Tea came from China long ago. ", "It is served hot. ", "Most people add nothing to it. "],
        [f"Paragraph {n} says much the same thing as the others do. " for n in (8, 9, 10)],
        ["お茶は中国から来ました。", "熱いうちに飲みます。", "砂糖は入れません。"],
        ["جاء الشاي من الصين قديما. ", "يقدم ساخنا في أكواب صغيرة. ", "لا يضيف الناس إليه السكر. "],
        ["चाय चीन से आई थी। ", "इसे गरम परोसा जाता है। ", "लोग दूध मिलाकर पीते हैं। "],
        [
            "ชามาจากประเทศจีนเมื่อนานมาแล้ว ",
            "ผู้คนนิยมดื่มร้อนในถ้วยใบเล็กทุกเช้า ",
            "บางบ้านเติมนมข้นหวานกับน้ำแข็งด้วย ",
        ],
    ],
    ids=["english", "repetitive", "japanese", "arabic", "hindi", "thai"],
)
@pytest.mark.parametrize("lost", range(3))
def test_a_missing_sentence_or_paragraph_counts(sentences, lost):
    wire = "".join(sentences[:lost] + sentences[lost + 1 :])
    for page in (sentences, ["".join(sentences)]):
        assert wire_lacks(page, wire)
        assert not wire_lacks(page, "".join(sentences))


@pytest.mark.parametrize(
    ("page", "wire"),
    [
        (["No."], "Yes."),
        (["42"], "17"),
        (["いいえ。"], "はい。"),
        (["OK"], ""),
        (["Tea came from China and then went west by ship."], "Tea came from China and th"),
        (["Buy:", "milk", "eggs", "rice", "salt", "figs", "jam", "oats"], "Buy:\n- milk"),
        (["def f():\n    return compute_the_total(prices, discounts)"], "```\ndef f():\n```"),
        (["Tea is served hot in cups. " * 9], "Tea is served hot in cups. " * 3),
    ],
)
def test_other_losses_count(page, wire):
    assert wire_lacks(page, wire)


def test_a_loss_at_the_end_of_a_long_untidy_answer_counts():
    page = [f"Step {n} is to stir the pot again and wait." for n in range(3000)]
    wire = "\n".join(f"Step {n} is to <ins>stir</ins> the pot again and wait." for n in range(3000))
    assert not wire_lacks(page, wire)
    assert wire_lacks([*page, "Finally, drink everything quickly."], wire)
