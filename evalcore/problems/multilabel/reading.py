"""A target of several columns of yes or no, or of one column of tags."""

from collections.abc import Mapping

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Claim, Clues, GivenColumns, Logged, Reading, Truth
from evalcore.core.target import Target
from evalcore.core.wording import n_rows, quoted
from evalcore.problems.multilabel.cells import Tags, may_hold_tags, tag_key, yes_or_no
from evalcore.problems.multilabel.logged import find_logged, tags_spoken_of
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.target_column import nothing_to_predict
from evalcore.tables.cells import limits
from evalcore.tables.options import TableOptions

_NAME = "multilabel"


class MultilabelReading(Reading):
    takes_several_targets = True
    offered_codes = ("tags_as_classes",)

    def is_posed_by(self, options: TableOptions) -> bool:
        return len(options.targets) > 1

    def claim(self, draft: Draft, clues: Clues) -> Claim | None:
        # Tonight's few labels, or none, do not show what kind of problem this is.
        drafts = filter(None, (draft, None if clues.trains else clues.labelled_reference))
        found = [*filter(None, map(_possible_tags, drafts))]
        if not any(tags.listed or tags.mingle for tags in found):
            return None
        if max(found, key=lambda tags: tags.counts.sum()).are_sequences:
            return None
        return Claim(
            say(
                "'{name}' holds tags, so a row may have several labels. To take each cell for one "
                "class, set --problem multiclass.",
                name=draft.target,
            )
        )

    def offer(self, draft: Draft, read_as: Problem) -> Finding | None:
        if draft.options.problem or not (tags := _possible_tags(draft)):
            return None
        if tags.repeat or not tags.recur:
            return None
        message = say(
            "Some cells of '{name}' look like lists of tags, but each was taken as a whole.",
            name=draft.target,
        )
        remedy = say(
            "If a row can have several labels, set --problem multilabel. If not, set --problem "
            "{problem}.",
            problem=read_as.name,
        )
        return Finding("tags_as_classes", "warning", (draft.target,), message, remedy)

    def truth(self, draft: Draft, clues: Clues) -> Array:
        return _from_columns(draft) if draft.targets[1:] else _from_tags(draft, clues)

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        return find_logged(draft, given)

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        y, labels = draft.truth.astype(np.int8), draft.legend
        if clues.trains and (y == y[:1]).all():
            raise nothing_to_predict(draft.target, ";".join(np.array(labels)[y[0] == 1]))
        return Truth(Target(draft.target, _NAME, labels), y, labels)


def _possible_tags(draft: Draft) -> Tags | None:
    if len(draft.targets) != 1 or draft.target in draft.table.types:
        return None
    source = draft.source(draft.target)
    return Tags.of(source) if may_hold_tags(source) else None


def _from_columns(draft: Draft) -> Array:
    _keep_labels(draft, draft.targets)
    truth = np.column_stack([yes_or_no(draft.source(name)) for name in draft.targets])
    if (truth == 1).any() and not (truth == 0).any():
        draft.notes.decide(
            say("The labels' columns never say no, so a blank cell is taken for no.")
        )
        return np.nan_to_num(truth)
    return truth


def _from_tags(draft: Draft, clues: Clues) -> Array:
    tags = Tags.of(draft.source(name := draft.target))
    known = [own for t in clues.fitted_targets if t.problem == _NAME for own in t.classes]
    spellings = [*known, *(tag for tag, _ in tags.spellings.most_common())]
    if not clues.trains and (reference := clues.labelled_reference):
        spellings += Tags.of(reference.source(reference.target)).spellings
    spellings += tags_spoken_of(draft, clues, spellings)
    labels = {tag_key(tag): tag for tag in reversed(spellings)}
    if merged := [tag for tag in tags.spellings if labels[tag_key(tag)] != tag]:
        message = say(
            "In '{name}', {tags} were merged with tags that differ only in case or spaces.",
            name=name,
            tags=quoted(merged),
        )
        draft.notes.warn("label_spellings", name, message, say("Check that each is one label."))
    _keep_labels(draft, tuple(sorted(labels.values())))
    truth = tags.matrix(draft.legend)
    truth[_untagged(draft, tags, clues)] = 0
    return truth


def _keep_labels(draft: Draft, labels: tuple[str, ...]) -> None:
    if not 2 <= len(labels) <= limits.MAX_CLASSES:
        raise InputError(
            say(
                "A problem of several labels takes 2 to {most} of them, and '{name}' has "
                "{amount:,}. Write tags as a;b, merge rare ones, or set another --problem.",
                most=limits.MAX_CLASSES,
                name=draft.target,
                amount=len(labels),
            )
        )
    limits.check_shape(len(draft.rows), len(labels), draft.table.name)
    draft.legend = labels


def _untagged(draft: Draft, tags: Tags, clues: Clues) -> Array:
    """The blank cells that mean "no label applies". Any others mean "not known"."""
    blank = tags.codes < 0
    if blank.all() or () in tags.sets or tags.listed:  # it has another way to say none
        return np.zeros_like(blank)
    last = int(np.flatnonzero(~blank)[-1]) + 1
    # A run of blanks at the end, too long for chance, is of rows that await their labels.
    if (
        clues.has_untrained
        and ((blank[:last].sum() + 1) / (last + 1)) ** (len(blank) - last) < 1e-6
    ):
        blank[last:] = False
    if blank.any():
        draft.notes.decide(
            say(
                "'{name}' is blank in {rows}, which is taken to mean that no label applies. If it "
                "means not known, leave those rows out, or write none where no label applies.",
                name=draft.target,
                rows=n_rows(int(blank.sum())),
            )
        )
    return blank
