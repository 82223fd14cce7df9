"""Every sentence can be found by the catalogue, and filled in."""

import re
from string import Formatter

import pytest
from jinja2 import Environment, nodes

from evalcore.core.chinese import has_chinese
from evalcore.core.messages import say, translate
from evalcore.core.wording import sentences
from evalcore.locale.extraction import CHINESE, calls, read, source_files, update
from evalcore.locale.languages import in_language
from tests.locale.reading import numbers, page_texts, untranslated


def faults(source):
    for call, templates in calls(source):
        if None in templates:
            yield call.lineno, "not a literal"
            continue
        fields = {name for text in templates for _, name, *_ in Formatter().parse(text)} - {None}
        fields -= {"n"} if call.func.id == "say_counted" else set()
        named = {keyword.arg for keyword in call.keywords}
        if unused := named - fields - {None}:
            yield call.lineno, f"no place for {sorted(unused)}"
        if None not in named and (unfilled := fields - named):  # ** may fill the rest
            yield call.lineno, f"no value for {sorted(unfilled)}"


def test_every_template_is_a_literal_that_matches_its_keywords():
    sources = {name: path.read_bytes() for name, path in source_files(".py")}
    assert [(name, *fault) for name, source in sources.items() for fault in faults(source)] == []


@pytest.mark.parametrize(
    "call",
    ['say(f"{a}")', "say(words)", 'say("{a}")', 'say("a", a=1)', 'say_counted("a", "{b}", 2)'],
)
def test_a_planted_fault_is_found(call):
    assert len([*faults(call.encode())]) == 1


def bare_words(template):
    tree = Environment(extensions=["jinja2.ext.i18n"]).parse(template)
    return untranslated(page_texts(" ".join(n.data for n in tree.find_all(nodes.TemplateData))))


def test_no_template_has_words_outside_trans():
    assert bare_words("<p>{% trans %}Kept{% endtrans %}</p><p>Planted</p>") == {"Planted"}
    found = {name: bare_words(path.read_text("utf-8")) for name, path in source_files(".html")}
    assert {name: words for name, words in found.items() if words} == {}


def test_every_sentence_is_translated_and_no_other(tmp_path):
    assert update(read(CHINESE), tmp_path / "zh.po") == [], "Run `make messages`, and translate."
    assert (tmp_path / "zh.po").read_bytes() == CHINESE.read_bytes(), "Run `make messages`."


def kept(words):
    """What a translation must have as it is: placeholders, tags, keys, flags and numbers."""
    parts = r"\{\w+(?::[^{} ]*)?\}|%\(\w+\)s|%%|\{\{|</?[a-z][^<>]*>|`[^`]+`|--[a-z][a-z-]*"
    return sorted(re.findall(parts, words)), numbers([words])


def test_a_translation_keeps_the_placeholders_markup_keys_flags_and_numbers():
    entries = [entry for entry in read(CHINESE) if entry.id]
    pairs = [(entry.id, entry.string) for entry in entries if not entry.pluralizable]
    pairs += [p for e in entries if e.pluralizable for p in zip(e.id, e.string, strict=True)]
    assert [pair for pair in pairs if pair[1] and kept(pair[0]) != kept(pair[1])] == []
    worded = [words for _, words in pairs if re.search("[a-z]{2} [a-z]{2,} [a-z]{2}", words)]
    assert [words for words in worded if not has_chinese(words)] == []


def test_a_space_is_set_where_the_scripts_meet_and_users_text_is_left_alone():
    with in_language("zh"):
        chosen = [translate(say("Keep {model}", model=name)) for name in ("cox", "线性 模型")]
        told = translate(
            sentences(say("It failed."), say("{model} failed: {error}", model="a", error="{x}"))
        )
    assert chosen == ["保留 cox", "保留线性 模型"]
    assert told == "它运行失败了。a 运行失败：{x}"
