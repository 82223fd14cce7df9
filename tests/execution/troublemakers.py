"""A user's model file. Each model misbehaves on the fits that a test chooses."""

import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class Troublemaker(ClassifierMixin, BaseEstimator):
    """Logs every fit in the folder `log`. Fit number N acts if the folder holds `at-N`."""

    def __init__(self, log=None, act="nothing", always=False, c=1.0):
        self.log, self.act, self.always, self.c = log, act, always, c

    def fit(self, features, y):
        number = self._take_a_number()
        if self.always or Path(self.log, f"at-{number}").exists():
            Path(self.log, f"acting-{os.getpid()}").touch()
            ACTS[self.act]()
        self.model_ = LogisticRegression(C=self.c).fit(features, y)
        self.classes_ = np.unique(y)
        return self

    def predict(self, features):
        return self.model_.predict(features)

    def predict_proba(self, features):
        return self.model_.predict_proba(features)

    def _take_a_number(self):
        for number in range(1, 1000):
            try:
                Path(self.log, f"fit-{number}").touch(exist_ok=False)
                return number
            except FileExistsError:
                continue
        raise RuntimeError("too many fits")


def _chatter():
    print("from Python")
    os.write(1, b"from C\n")


def _fork_and_crash():
    if not os.fork():
        time.sleep(300)
    os._exit(7)


def _start_and_hang():
    subprocess.Popen(["sleep", "300"])
    ACTS["hang"]()


ACTS = {
    "fork": _fork_and_crash,
    "start": _start_and_hang,
    "nothing": lambda: None,
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "segfault": lambda: ctypes.string_at(0),
    "exit": lambda: os._exit(7),
    "raise": lambda: 1 / 0,
    "chatter": _chatter,
    # PyDLL keeps the interpreter's lock, so no Python thread or signal handler can run.
    "hang": lambda: ctypes.PyDLL(None).sleep(300),
}
