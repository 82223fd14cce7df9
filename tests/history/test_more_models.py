from tests import samples


def test_a_history_that_gains_a_blend_passes_max_drop_and_then_watches_it(night):
    models = {name: {"estimator": "linear", "features": name} for name in ("x0", "x1")}
    frame, keys = samples.classes(600, gap=2), {"folds": 3}
    night(frame, models=models, **keys)
    grown = night(frame, models=models | {"blend": {}}, **keys)
    assert grown.gates_passed and grown.choice == "blend"
    worse = night(samples.classes(600, gap=0.7), models=models | {"blend": {}}, **keys)
    assert [(gate.model, gate.passed) for gate in worse.gates] == [("blend", False)]
