import gettext
import json
import pickle

import numpy as np
import pytest

from evalcore.core.errors import InputError, message_of
from evalcore.core.messages import say, say_counted, speaking, translate, verbatim
from evalcore.core.wording import n_rows, quoted, sentences
from evalcore.formats.attempt import Attempt


class Chinese(gettext.NullTranslations):
    WORDS = {
        "{columns} lack {rows}.": "{columns}缺少{rows}。",
        "{n:,} row": "{n:,} 行",
        "'{item}'": "“{item}”",
        "{items} and {last}": "{items}和{last}",
        "{a}, {b}": "{a}、{b}",
        "{a} {b}": "{a}{b}",
        "Check.": "请检查。",
    }

    def gettext(self, message):
        return self.WORDS[message]

    def ngettext(self, one, many, n):
        return self.WORDS[one]


LACKING = sentences(
    say("{columns} lack {rows}.", columns=quoted(["a", "{b}", "c"]), rows=n_rows(np.int64(1200))),
    None,
    say("Check."),
)
IN_CHINESE = "“a”、“{b}”和“c”缺少 1,200 行。请检查。"


def stored(error):
    attempt = Attempt(name="Check.", run_id="1", created="", outcome="refused", error=error)
    return json.loads(attempt.model_dump_json())


def test_a_message_is_its_english_text():
    assert translate(LACKING) == LACKING == "'a', '{b}' and 'c' lack 1,200 rows. Check."
    assert say_counted("{n} is left.", "{n} are left.", 1) == "1 is left."


@pytest.mark.parametrize(
    "journey",
    [
        lambda message: message,
        lambda message: pickle.loads(pickle.dumps(message)),
        lambda message: message_of(pickle.loads(pickle.dumps(InputError(message)))),
        lambda message: Attempt.model_validate(stored(message)).error,
    ],
)
def test_it_can_be_translated_wherever_it_has_been(journey):
    message = journey(LACKING)
    with speaking(Chinese()):
        assert translate(message) == IN_CHINESE


def test_users_text_is_never_translated():
    attempt = Attempt.model_validate(stored(say("Check.")))
    with speaking(Chinese()):
        assert [*map(translate, (attempt.name, verbatim("Check.")))] == ["Check."] * 2
        assert translate(attempt.error) == "请检查。"


@pytest.mark.parametrize("messages", [None, {LACKING: {"id": "{lost}", "values": {}}}])
def test_a_run_without_sound_ids_stays_english(messages):
    attempt = Attempt.model_validate(stored(LACKING) | {"messages": messages})
    with speaking(Chinese()):
        assert translate(attempt.error) == LACKING


def test_a_value_that_is_withheld_is_not_stored():
    masked = LACKING.with_texts(lambda text: "…" if text == "{b}" else text)
    assert masked == "'a', '…' and 'c' lack 1,200 rows. Check."
    assert "'{b}'" not in json.dumps(stored(masked)) and '"{b}"' not in json.dumps(stored(masked))
