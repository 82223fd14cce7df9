"""What is said above the leaderboard, and how."""

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from evalcore.core.messages import say
from evalcore.report.alternatives import beside
from evalcore.report.cells import as_html
from evalcore.report.markdown import summary_text
from evalcore.report.run import summary_html
from tests import samples

FEW = {"folds": 3, "repeats": 1}


def leaky():
    frame = samples.classes(200)
    return frame.assign(refund=pd.factorize(frame.y)[0] * 50.0 + frame.index % 7)


def test_a_model_that_needs_the_suspect_column_has_no_score_without_it(run):
    pipeline = make_pipeline(
        make_column_transformer(("passthrough", ["refund"])), LogisticRegression()
    )
    [without] = beside(run(leaky(), models={"p": pipeline}, **FEW).result)
    assert without.text == "Without 'refund', p has no score."


def test_gates_that_fail_for_one_reason_share_one_box(run):
    gates = [{"metric": "roc_auc", "min": 0.9}, {"metric": "recall", "min": 0.5}]
    result = run(leaky(), gates=gates, **FEW).result
    page = summary_html(result)
    assert page.count('class="alert serious"') == 1
    assert "2 gates failed." in page and "metric: recall, min: 0.5</code>" in page
    assert "this run failed 2 gates" in page
    assert summary_text(result).count("is void") == 1


def test_keys_and_flags_are_set_as_code_and_users_text_is_not():
    message = say("List '{name}' in `drop`, or set --test-size 1.", name="`<u>`")
    assert as_html(message) == (
        'List &#39;`&lt;u&gt;`&#39; in <code class="key">drop</code>, '
        'or set <code class="key">--test-size</code> 1.'
    )


def test_the_leaderboard_of_several_periods_says_so(run):
    frame = samples.classes(200).assign(day=pd.date_range("2030-01-01", periods=200))
    keys = {"time": "day", "folds": 3}
    monthly = run(frame, by="month", **keys).result
    assert "AUC, all periods" in summary_html(monthly)
    assert "AUC, all periods" in summary_text(monthly)
    assert "all periods" not in summary_html(monthly.model_copy(update={"periods": []}))
