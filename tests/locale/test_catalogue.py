"""Every sentence can be found by the catalogue, and filled in."""

from string import Formatter

import pytest
from jinja2 import Environment, nodes

from evalcore.locale.extraction import calls, source_files
from tests.locale.pseudo import page_texts, pseudo_locale, untranslated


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


def test_the_catalogue_has_the_source_and_the_templates_of_every_kind():
    language = pseudo_locale()
    assert language.ngettext("{n:,} row", "{n:,} rows", 2) == "{n:,} ŕóŵš"
    assert language.gettext("Each class") == "Éáçĥ çłášš"
    assert language.ngettext("%(num)s run", "%(num)s runs", 1) == "%(num)s ŕúñ"
