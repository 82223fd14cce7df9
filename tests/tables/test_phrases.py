"""Texts of two words, against names and codes."""

import numpy as np
import pytest

LETTERS = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (40, 5))
WORDS = ["".join(word) for word in LETTERS]


def pairs(first, second, joint=" "):
    drawn = np.random.default_rng(0).permutation(
        [joint.join((a, b)) for a in first for b in second]
    )
    return drawn[:120].tolist()


NUMBERS = [f"{n:04}" for n in range(200)]
CHINESE = [chr(0x4E00 + n) + chr(0x4F00 + n) for n in range(40)]


@pytest.mark.parametrize(
    ("name", "cells", "used"),
    [
        ("a", pairs(WORDS[:20], WORDS[20:]), True),
        ("a", pairs(WORDS[:6], [f"sku{n}" for n in NUMBERS]), True),
        ("a", pairs(CHINESE[:20], CHINESE[20:], ""), True),
        ("title", [text.title() for text in pairs(WORDS[:20], WORDS[20:])], True),
        ("a", [text.title() for text in pairs(WORDS[:20], WORDS[20:])], False),
        ("a", pairs([*WORDS[:15], "john", "mary", "wei"], WORDS[20:]), False),
        ("product_owner", pairs(WORDS[:20], WORDS[20:]), False),
        ("full_name", pairs(WORDS[:20], WORDS[20:]), False),
        ("a", pairs("王李张刘陈杨", CHINESE, ""), False),
        ("a", [f"{text}@example.org" for text in pairs(WORDS[:20], WORDS[20:])], False),
        ("a", pairs(["order"], NUMBERS), False),
        ("a", pairs(["AB", "CD", "EF", "GH", "JK"], NUMBERS), False),
    ],
)
def test_two_words_are_text_unless_they_name_someone_or_something(load, name, cells, used):
    dataset = load({name: cells, "x": np.arange(120) % 7 / 2, "y": np.arange(120) % 2})
    assert dataset.types.get(name) == ("text" if used else None)


@pytest.mark.parametrize(("rows", "kind"), [(300, "text"), (600, "categorical")])
def test_phrases_that_repeat_are_text_while_many_occur_only_once(load, rows, kind):
    varied = pairs(WORDS[:20], WORDS[20:])
    jobs = np.random.default_rng(0).permutation([*varied[:100], *varied[100:] * (rows // 20 - 5)])
    dataset = load({"job": jobs, "x": np.arange(rows) / 2 % 7, "y": np.arange(rows) % 2})
    assert dataset.types["job"] == kind
