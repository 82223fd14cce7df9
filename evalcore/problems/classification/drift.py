"""How far a classifier's predictions have moved from those of the reference."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from evalcore.analysis.distances import Move, of_shares
from evalcore.analysis.moves import moves_of, went
from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions


def prediction_move(before: Predictions, now: Predictions, fitted: bool, alarms: float) -> Move:
    classes, positive = now.target.classes, now.target.positive
    # A fitted model is surer of its training rows, which would move the spread of its scores.
    if not fitted and positive is not None and now.scores is not None:
        old, new = (np.asarray(own.scores)[:, positive] for own in (before, now))
        [move] = moves_of(pd.Series(old), pd.Series(new), alarms)
        return move
    old, new = _chances(before), _chances(now)
    changes = np.abs(new.mean(axis=0) - old.mean(axis=0))
    at, looks = (int(changes.argmax()), len(classes)) if positive is None else (positive, 1)
    old, new = old[:, at], new[:, at]
    # Chances vary less than labels with the same mean, so the bound for labels holds for them.
    move = of_shares(round(old.sum()), len(old), round(new.sum()), len(new), alarms / looks)
    if noise := np.append(old, new).std() * np.sqrt(1 / len(old) + 1 / len(new)):
        move = replace(move, p_value=float(2 * special.ndtr(-changes[at] / noise)))
    message = went(say("rows expected to be '{label}'", label=classes[at]), old.mean(), new.mean())
    return replace(move, distance=float(changes[at]), message=message).one_of(looks)


def _chances(predictions: Predictions) -> Array:
    if predictions.probabilistic:
        return np.asarray(predictions.scores)
    return np.eye(len(predictions.target.classes))[predictions.prediction]
