"""Runs with several labels, as users bring them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import evalcore
from evalcore.core.errors import InputError
from evalcore.history.pairing import paired_noise
from evalcore.metrics.scoring import measure
from evalcore.models.recipe import Recipe
from evalcore.pipeline import steps
from evalcore.spec.loading import build_spec
from evalcore.spec.measures import resolve_measures
from evalcore.store.runs import open_run
from tests.commands import invoke

LABELS = ["a", "b", "快乐"]
QUICK = {"folds": 3, "repeats": 1}


def songs(rows=150, seed=0):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 3)), columns=["u", "v", "w"])
    y = x.to_numpy() + 0.6 * random.normal(size=(rows, 3)) > [0, 0.4, 0.8]
    return x.assign(**dict(zip(LABELS, y.T.astype(int), strict=True)))


def with_tags(frame, write=";".join):
    tags = [write([name for name in LABELS if row[name]]) for _, row in frame.iterrows()]
    return frame.drop(columns=LABELS).assign(y=tags)


def logged(rows=150):
    frame = songs(rows)
    chances = 1 / (1 + np.exp(-2 * frame[["u", "v", "w"]].to_numpy()))
    return frame.assign(**{f"p_{name}": own for name, own in zip(LABELS, chances.T, strict=True)})


def read(tmp_path, frame, **keys):
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    return steps.load(build_spec(file, keys))


def findings(result):
    return {finding.code: finding for finding in result.findings}


@pytest.mark.parametrize("write", [";".join, " | ".join, ", ".join, repr])
def test_a_cell_of_tags_is_read_as_the_columns_are(tmp_path, write):
    dataset = read(tmp_path, with_tags(songs(), write), target="y")
    assert (dataset.target.problem, [*dataset.target.classes]) == ("multilabel", LABELS)
    np.testing.assert_array_equal(dataset.y, songs()[LABELS])
    assert any("holds tags" in decision for decision in dataset.notes.decisions)


@pytest.mark.parametrize("words", [("no", "yes"), ("", "1"), ("否", "是")])
def test_columns_may_say_it_in_words(tmp_path, words):
    frame = songs().assign(**{name: np.take(words, songs()[name]) for name in LABELS})
    dataset = read(tmp_path, frame, target="a, b，快乐")
    np.testing.assert_array_equal(dataset.y, songs()[LABELS])
    assert list(dataset.types) == ["u", "v", "w"]


def test_classes_that_hold_a_comma_stay_classes_and_the_doubt_is_told(tmp_path):
    frame = songs().assign(y=["Salem, OR", "Portland, OR", "Portland, ME"] * 50)
    dataset = read(tmp_path, frame, target="y")
    assert dataset.target.problem == "multiclass" and "tags_as_classes" in findings(dataset.notes)
    assert not read(tmp_path, frame, target="y", problem="multiclass").notes.findings


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["[0, 10]", "[10, 20]", "[20, 30.5]"], "multiclass"),
        (["[1-5]", "[6-10]", "[11-15]"], "multiclass"),
        (["[spam]", "[ham]", "[not sure]"], "multiclass"),
        (["Sales &amp; Ops", "Ops", "Legal"], "multiclass"),
        (["0|1", "1|1", "1|0"], "multiclass"),
        (["A|T", "T|A", "A|G"], "multiclass"),
        (["[0, 0, 1]", "[0, 1, 0]", "[1, 0, 0]"], "multiclass"),
        (["a|b", "b|a", "a"], "multilabel"),
        (["[1, 2]", "[1, 3]", "[2, 3]"], "multilabel"),
        (["[spam]", "[ham]", "[spam, ham]"], "multilabel"),
    ],
)
def test_bands_genotypes_and_words_in_brackets_stay_classes(tmp_path, cells, problem):
    assert read(tmp_path, songs().assign(y=cells * 50), target="y").target.problem == problem


def test_a_column_whose_name_holds_a_comma_is_one_target(tmp_path):
    frame = songs().rename(columns={"快乐": "a,b"})
    assert read(tmp_path, frame, target="a,b").target.problem == "binary"
    assert read(tmp_path, frame, target=["a,b", "a"]).target.classes == ("a,b", "a")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"target": "a,u"}, "1 and 0.*'u' holds .* lines 2, 3"),
        ({"target": "a,bb"}, "'bb' is not in"),
        ({"target": "a,A"}, "twice"),
        ({"target": "a,b", "problem": "regression"}, "names 2 columns"),
        ({"target": "a,b", "weight": "b"}, "both the target"),
        ({"target": "a,b", "drop": "b"}, "'b' is the target"),
        ({"target": "a,b", "positive": "1"}, "positive class"),
        ({"target": "a,b", "models": {"theirs": {"column": "q_"}}}, "'q_a' and 'q_b'"),
    ],
)
def test_bad_input_is_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, songs(), **keys)


def test_any_classifier_predicts_as_in_scikit_learn(run):
    frame, tree = songs(), DecisionTreeClassifier(max_depth=3, random_state=0)
    x, y = frame.drop(columns=LABELS).to_numpy(), frame[LABELS].to_numpy()
    picking = make_pipeline(SelectKBest(k=1), tree)  # its first step takes one label alone
    chain = ClassifierChain(LogisticRegression())
    theirs = {
        "each": (LogisticRegression(), MultiOutputClassifier(LogisticRegression())),
        "picking": (picking, MultiOutputClassifier(picking)),
        "whole": (tree, tree),
        "chain": (chain, chain),
    }
    models = {name: {"estimator": own, "preprocess": "raw"} for name, (own, _) in theirs.items()}
    found = run(x, target=y, models=models, method="holdout")
    [split] = found.experiment.design.splits
    for name, (_, estimator) in theirs.items():
        chances = np.array(
            estimator.fit(x[split.train], y[split.train]).predict_proba(x[split.test])
        )
        expected = chances if name == "chain" else chances[:, :, 1].T
        np.testing.assert_allclose(found.experiment.reported.models[name].pooled.scores, expected)


def test_a_column_of_many_levels_is_encoded_for_every_label():
    level = np.arange(1200) % 60
    y = np.column_stack([level % 2, level < 30]).astype(float)
    frame, recipe = pd.DataFrame({"shop": pd.Categorical(level.astype(str))}), Recipe(False, 0)
    for encoded in (recipe.fit_transform(frame, y), recipe.transform(frame)):
        np.testing.assert_allclose(encoded, y, atol=0.05)


def test_a_rare_label_is_named_and_no_zero_is_silent(run):
    frame = songs().assign(once=0, never=0)
    frame.loc[5, "once"] = 1
    result = run(frame, target=[*LABELS, "once", "never"], **QUICK).result
    model, found = result.models["linear"], findings(result)
    assert "'once' is on 1 row and 'never' is on 0 rows" in found["rare_label"].message
    assert "'once'" in found["label_never_predicted"].message
    assert all(name in model.metrics["f1"].reason for name in ("'once'", "'never'"))
    assert model.per_label["never"]["f1"].value is None and model.per_label["never"]["f1"].reason
    each = [model.per_label[name]["f1"].value for name in (*LABELS, "once")]
    assert model.metrics["f1"].value == pytest.approx(np.mean(each))


def test_a_leak_of_one_label_and_copies_are_found(tmp_path):
    frame = songs(300).assign(refund=lambda own: 5 * own.b + own.u / 10)
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    frame[:60].to_csv(file, index=False, header=False, mode="a")
    spec = build_spec(file, {"target": LABELS})
    dataset = steps.study(spec, steps.load(spec))
    leak = findings(dataset.notes)["target_leak"]
    assert leak.columns == ("refund",) and "'b'" in leak.message
    assert dataset.roles.copies is not None


@pytest.fixture(scope="module")
def shipped(run, tmp_path_factory):
    forest = {"params": {"n_estimators": 5}}
    keys = {"models": {"linear": {}, "forest": forest, "blend": {}}, "inner_folds": 2, **QUICK}
    found = run(songs(), target=LABELS, threshold="f1", save_model="blend", **keys)
    return found, found.save(tmp_path_factory.mktemp("reports"))


def test_each_label_has_a_threshold_that_every_way_to_predict_follows(shipped, tmp_path):
    (found, folder), new = shipped, songs(40, seed=1).drop(columns=LABELS)
    cuts = found.result.models["blend"].thresholds
    assert list(cuts) == LABELS and len(set(cuts.values())) == 3
    model, pipeline = (
        pickle.loads((folder / n).read_bytes()) for n in ("model.pkl", "pipeline.pkl")
    )
    expected = model.predict_proba(new) >= [*cuts.values()]
    np.testing.assert_array_equal(model.predict(new), expected)
    np.testing.assert_array_equal(pipeline.predict(new), expected)
    assert b"evalcore" not in (folder / "pipeline.pkl").read_bytes()

    new.to_csv(tmp_path / "new.csv", index=False)
    invoke("predict", folder, tmp_path / "new.csv", "--to", tmp_path / "to.csv")
    written = pd.read_csv(tmp_path / "to.csv", keep_default_na=False)
    assert written.prediction.tolist() == [";".join(np.array(LABELS)[row]) for row in expected]
    np.testing.assert_allclose(written["p:快乐"], model.predict_proba(new)[:, 2])


def test_a_threshold_has_seen_no_test_row(run):
    def cuts(frame):
        frame = frame.assign(part=["train"] * 100 + ["test"] * 50)
        found = run(frame, target=LABELS, fold="part", threshold="f1", inner_folds=2)
        return found.result.models["linear"].thresholds

    flipped = songs()
    flipped.loc[100:, LABELS] = 1 - flipped.loc[100:, LABELS]
    assert cuts(songs()) == cuts(flipped) != dict.fromkeys(LABELS, 0.5)


def test_an_earlier_run_pairs_with_this_one(shipped):
    found, folder = shipped
    held_out, metric = found.experiment.reported, found.experiment.measures.named("f1")
    last = open_run(folder)[0]
    assert paired_noise(last, "linear", held_out, "linear", metric).se == 0
    assert paired_noise(last, "forest", held_out, "linear", metric).se > 0


def test_logged_and_fitted_models_meet_as_champion_and_gates(run, shipped):
    frame, old = logged(200)[150:], songs(seed=2)
    forest = RandomForestClassifier(5, random_state=0).fit(old[["u", "v", "w"]], old[LABELS])
    frame = frame.assign(said=with_tags(frame).y, side=["l", "r"] * 25)
    models = {
        "theirs": {"column": "p_"},
        "oracle": {"column": "said"},
        "forest": {"fitted": forest},
        "saved": {"fitted": shipped[1]},
    }
    gates = [{"model": "oracle", "metric": "hamming_loss", "max": 0}, {"metric": "f1", "min": 0.99}]
    order = LABELS[::-1]
    keys = {"champion": "theirs", "gates": gates, "segments": "side", "mute": ["copied_truth"]}
    result = run(frame, target=LABELS, models=models, **keys).result
    assert [gate.passed for gate in result.gates] == [True, False]
    scores = {name: own.metrics for name, own in result.models.items()}
    expected = f1_score(frame[LABELS], forest.predict(frame[["u", "v", "w"]]), average="macro")
    assert scores["forest"]["f1"].value == pytest.approx(expected)
    turned = run(frame, target=order, models={"saved": models["saved"]}).result.models["saved"]
    assert turned.metrics["roc_auc"].value == pytest.approx(scores["saved"]["roc_auc"].value)
    assert turned.metrics["roc_auc"].value > 0.75


def test_a_stored_run_gives_its_held_out_rows_back(shipped):
    found, folder = shipped
    stored = evalcore.load(folder).out_of_fold("linear")
    assert stored.truth.tolist() == with_tags(songs()).y.tolist()
    np.testing.assert_allclose(stored["p:b"], found.out_of_fold("linear")["p:b"])


def test_a_scorer_gets_every_label(shipped):
    experiment = shipped[0].experiment
    spec = build_spec(
        "table.csv", {"target": LABELS, "metric": make_scorer(f1_score, average="macro")}
    )
    metrics = (
        resolve_measures(spec, experiment.dataset).rankings[0],
        experiment.measures.named("f1"),
    )
    theirs, ours = measure(metrics, experiment.reported.models["linear"].pooled)
    assert theirs == pytest.approx(ours)


def test_drift_of_one_label_is_found_before_its_labels_arrive():
    frame = logged(400)
    frame.loc[100:, LABELS] = np.nan
    keys = {"probabilities": "p_", "reference_data": logged(400), "gates": [{"max_shift": 0.2}]}
    assert evalcore.score(frame, LABELS, **keys).result.gates_passed
    assert not evalcore.score(frame.assign(p_b=frame.p_b / 3), LABELS, **keys).result.gates_passed


def test_a_frame_may_hold_lists_of_tags():
    frame = with_tags(logged(), list)
    assert (
        evalcore.score(frame, "y", probabilities="p_").result.data.labels
        == songs()[LABELS].sum().to_dict()
    )


def test_blank_tags_at_the_end_await_their_labels():
    frame = with_tags(logged())
    frame.loc[120:, "y"] = None
    result = evalcore.score(frame, "y", probabilities="p_").result
    assert result.data.problem == "multilabel" and 115 <= result.data.rows <= 120


def test_many_labels_are_not_repeated_by_default(run):
    frame = songs(60).join(songs(60, seed=1)[LABELS].add_suffix("2"))
    found = run(frame, target=[*frame.columns[3:]], models=["tree"])
    assert len(found.experiment.design.splits) == 10


def test_a_fitted_model_with_its_labels_in_another_order_gets_no_score(run):
    old, order = songs(seed=2), [LABELS[1], LABELS[2], LABELS[0]]
    model = MultiOutputClassifier(LogisticRegression()).fit(old[["u", "v", "w"]], old[order])
    result = run(songs(), target=LABELS, models={"theirs": {"fitted": model}}).result
    assert "in the order 'b', '快乐' and 'a'" in result.models["theirs"].error


@pytest.mark.parametrize(("seed", "seen"), [(0, True), (2, False)])
def test_a_fitted_model_is_found_to_have_seen_the_rows(run, seed, seen):
    old = songs(seed=seed)
    forest = RandomForestClassifier(20, random_state=0).fit(old[["u", "v", "w"]], old[LABELS])
    keys = {"models": {"theirs": {"fitted": forest}}, "gates": [{"min": 0.6}]}
    result = run(songs(), target=LABELS, **keys).result
    assert ("seen_rows" in [own.code for own in result.findings]) == seen != result.gates[0].passed


def test_a_parquet_column_of_lists_is_read_as_tags(run, tmp_path):
    frame = with_tags(songs(), list)
    frame.assign(said=frame.y).to_parquet(file := tmp_path / "tags.parquet")
    result = run(str(file), target="y", models={"m": {"column": "said"}}).result
    assert result.data.labels == songs()[LABELS].sum().to_dict()
    assert result.models["m"].metrics["hamming_loss"].value == 0


def test_tags_may_be_separated_in_several_ways(run):
    frame, commas = with_tags(songs()), with_tags(songs(), ", ".join)
    frame = frame.assign(y=frame.y.mask(frame.index % 2 == 0, commas.y) + ";Salem, OR")
    labels = run(frame, **QUICK).result.data.labels
    assert labels == {**songs()[LABELS].sum(), "Salem, OR": 150}


def test_labels_may_be_ticked_as_in_a_spreadsheet(run):
    frame = songs().assign(a=lambda own: np.where(own.a, "x", None))
    assert run(frame, target=LABELS, **QUICK).result.data.labels == {**songs()[LABELS].sum()}


def test_a_night_with_no_label_says_why_it_has_no_score(run):
    night = logged(30).assign(**dict.fromkeys(LABELS, 0))
    result = run(night, target=LABELS, models={"m": {"column": "p_"}}).result
    assert "because each label is on every tested row, or on none" in result.verdict.text
