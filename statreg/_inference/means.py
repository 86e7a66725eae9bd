"""Marginal means, as emmeans gives them."""

from functools import partial

from statreg._contract import Parametric
from statreg._contract.estimates import check_level
from statreg._document.result import TableResult
from statreg._errors import check_choice
from statreg._inference.contrasts import pair_p_values
from statreg._inference.letters import letters_of
from statreg._inference.marginal import (
    Asked,
    closing_lines,
    index_of,
    is_number,
    marginal_means,
    remarks,
    to_undo,
)
from statreg._inference.means_for_reader import means_table
from statreg._inference.means_table import mean_blocks
from statreg._inference.phrases import estimate_phrase
from statreg._inference.prediction import Scale
from statreg._inference.tidy import tidy_frame


def means(fit: Parametric, asked: Asked, level: float, scale: Scale, letters: bool) -> TableResult:
    check_level(level)
    check_choice("letters", letters, (False, True))
    undone, found = to_undo(fit, scale), marginal_means(fit, asked)
    estimated = found.estimate(found.cells.combinations, found.cells.offsets)
    index = index_of({name: found.labels(name) for name in (*found.by, *found.compared)})
    frame = tidy_frame(estimated, level, index)
    closing = [*closing_lines(found, fit.link.name, undone), f"Confidence level used: {level}"]
    sentences = [*(step.remark for step in undone if step.remark), *remarks(found, frame)]
    heading = "prob" if fit.outcomes else "emmean"
    for step in undone:
        frame, heading = step.means(frame), step.heading
    if undone:
        outer, *inner = (step.name for step in reversed(undone))
        name = outer + "".join(f"[{own}]" for own in inner)
        closing.append(f"Intervals are back-transformed from the {name} scale")
    explained = [_letters_remark(level, bool(found.by))] * letters
    if letters:
        estimates = frame["estimate"].to_numpy()
        frame["letters"] = letters_of(estimates, found.groups(), *pair_p_values(found), 1 - level)
    numeric = [name for name, axis in found.axes.by_name.items() if is_number(axis)]
    df = fit.estimates.df
    printed = mean_blocks(
        heading, frame, len(found.by), numeric, df, closing, explained + sentences
    )
    table = partial(means_table, found, frame, undone, level, explained)
    kind = undone[-1].kind_of_mean if undone else "mean"
    name = {"prob": "probability", "rate": "rate"}.get(heading, "M" if kind == "mean" else kind)
    phrase = partial(estimate_phrase, f"{name} =", level, None)
    return TableResult(frame, printed, phrase, for_reader=table)


def _letters_remark(level: float, has_groups: bool) -> str:
    return (
        f"{'Within a group, means' if has_groups else 'Means'} that share a letter do not differ "
        f"at the {100 * (1 - level):.4g}% level by Tukey's method. That does not show them to be "
        "the same."
    )
