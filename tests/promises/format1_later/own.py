import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline


def piped():
    return make_pipeline(Ridge())


def worst(truth, prediction):
    return float(np.abs(truth - prediction).max())
