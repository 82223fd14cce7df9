"""A gate, as the spec states it. `history/gates.py` checks it."""

from typing import Self

from pydantic import Field, model_validator

from evalcore.core.messages import say
from evalcore.core.options import Options

ANCHOR_RUNS = 5  # the earliest that passed, with which `max_drop` also compares


class Gate(Options):
    metric: str | None = Field(None, description="The metric to check. Default: the ranking one.")
    model: str | None = Field(
        None, description="The model to check. Default: the champion, or the recommended."
    )
    min: float | None = Field(None, description="Fail below this value.")
    max: float | None = Field(None, description="Fail above this value.")
    max_drop: float | None = Field(
        None, ge=0, description="Fail when worse than earlier runs by this much, beyond noise."
    )
    reference: str | None = Field(None, description="A run id that max_drop compares with.")
    beats_baseline: bool = Field(False, description="Fail unless clearly better than baseline.")
    beats: str | None = Field(None, description="Fail unless clearly better than this model.")
    no_worse_than: str | None = Field(
        None, description="Fail unless shown to be at most `within` behind this model."
    )
    within: float | None = Field(None, ge=0, description="Default: the run's margin.")
    max_shift: float | None = Field(
        None, ge=0, le=1, description="Fail when drift from `reference_data` is over this."
    )

    segment: str | None = Field(None, description="Hold each level of this column to min and max.")
    max_gap: float | None = Field(
        None, ge=0, description="Fail when two levels of `segment` differ by more than this."
    )

    @property
    def compares_models(self) -> bool:
        others = self.max_drop, self.beats, self.no_worse_than
        return self.beats_baseline or any(key is not None for key in others)

    @property
    def checks_a_score(self) -> bool:
        limits = self.min, self.max, self.max_gap
        return self.compares_models or any(key is not None for key in limits)

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not self.checks_a_score and self.max_shift is None:
            raise ValueError(
                say(
                    "a gate needs min, max, max_drop, beats_baseline, beats, no_worse_than, "
                    "max_shift or max_gap"
                )
            )
        if self.max_gap is not None and not self.segment:
            raise ValueError(say("max_gap needs a column. Name it in `segment`"))
        if self.segment and (self.compares_models or not self.checks_a_score):
            raise ValueError(say("`segment` goes with min, max and max_gap alone"))
        if self.within is not None and not self.no_worse_than:
            raise ValueError(say("`within` goes with no_worse_than"))
        if self.model and self.model in (self.beats, self.no_worse_than):
            raise ValueError(say("'{name}' is compared with itself", name=self.model))
        if self.reference and self.max_drop is None:
            raise ValueError(say("`reference` goes with max_drop"))
        return self
