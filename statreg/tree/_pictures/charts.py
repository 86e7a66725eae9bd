"""The pictures of a tree's cp table and of its variables' importance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from statreg._arrays import Floats
from statreg._document.figures import COLOURS, GREY, finish, note_below, panel
from statreg._document.wrapping import wrap
from statreg._errors import counted
from statreg.tree._fit import FittedTree
from statreg.tree._growing.validation import CpTable

_MOST_ERROR_BARS = 50
_MOST_TICKS = 11
_MOST_BARS = 25


def draw_cp(fit: FittedTree, ax: Axes | None) -> Figure:
    ax, table = panel(ax, 6.4, 4.0), fit.table
    leaves, is_long = table.nsplit + 1, len(table.cp) > _MOST_ERROR_BARS
    # The rows stand evenly spaced, as in R, unless the small trees would then vanish in a corner.
    at = np.log(leaves) if is_long else np.arange(len(leaves), dtype=float)
    marker = None if is_long else "s"
    training = ax.plot(
        at, table.rel_error, color="0.55", marker=marker, ms=3, lw=1, label="Training"
    )
    marks = [] if table.xerror is None else list(_draw_validation(ax, table, at, is_long))
    if not marks:
        note_below(ax, ["The tree has no cross-validation."])
    elif fit.pruned_at is not None:
        note_below(ax, ["The tree is pruned, so larger sizes are not shown."])
    elif table.xerror is not None and np.isfinite(table.xerror).any():
        marks += _draw_rule(ax, table, at)
    wanted = np.linspace(0, at[-1], 8) if is_long else at[:: -(-len(at) // _MOST_TICKS)]
    rows = np.unique(np.minimum(np.searchsorted(at, wanted), len(at) - 1))
    ax.set_xticks(at[rows], [f"{count:,}" for count in leaves[rows]])
    ax.set(xlabel="Number of leaves", ylabel="Error relative to the root's")
    margin = 0.04 * at[-1] if is_long else 0.5
    ax.set_xlim(-margin, at[-1] + margin)
    _frame_choice(ax, table)
    top = ax.secondary_xaxis("top")
    top.set_xticks(at[rows], [f"{cp:.2g}".replace("inf", "∞") for cp in table.typical_cp()[rows]])
    top.tick_params(labelsize=7.5, length=3, width=0.7, colors=GREY)
    top.spines["top"].set(color="0.3", linewidth=0.7)
    top.set_xlabel("cp", fontsize=9, color=GREY)
    ax.legend(handles=[*marks, *training], frameon=False, fontsize=8.5)
    return finish(ax)


def _frame_choice(ax: Axes, table: CpTable) -> None:
    """Fill the panel with the cross-validated errors. The training error may run off below."""
    if table.xerror is None or table.xstd is None:
        return
    ends = np.append(table.xerror - table.xstd, table.xerror + table.xstd)
    if len(ends := ends[np.isfinite(ends)]) and (span := np.ptp(ends)):
        lowest = np.clip(table.rel_error.min(), ends.min() - span / 2, ends.min())
        ax.set_ylim(lowest - span / 20, max(1, ends.max()) + span / 20)


def _draw_validation(ax: Axes, table: CpTable, at: Floats, is_long: bool) -> Iterator[Any]:
    """Yield what goes into the legend."""
    assert table.xerror is not None and table.xstd is not None
    finite = np.isfinite(table.xerror)
    error, spread = np.where(finite, table.xerror, np.nan), np.where(finite, table.xstd, np.nan)
    label = "Cross-validated ± 1 SE"
    if is_long:
        ax.fill_between(at, error - spread, error + spread, color=COLOURS[0], alpha=0.25, lw=0)
        yield from ax.plot(at, error, color=COLOURS[0], label=label)
    else:
        yield ax.errorbar(
            at, error, spread, fmt="o-", color=COLOURS[0], ms=4, capsize=2, label=label
        )


def _draw_rule(ax: Axes, table: CpTable, at: Floats) -> Iterator[Any]:
    assert table.xerror is not None and table.xstd is not None
    error, spread = table.xerror, table.xstd
    best, chosen = table.chosen_row("min"), table.chosen_row("1se")
    yield ax.axhline(
        error[best] + spread[best], color="black", ls=":", lw=1, label="Minimum + 1 SE"
    )
    size = int(table.nsplit[chosen]) + 1
    label = f"1-SE rule: {size:,} {'leaf' if size == 1 else 'leaves'}"
    yield from ax.plot(
        at[chosen], error[chosen], "o", ms=11, mfc="none", mec=COLOURS[5], mew=1.5, label=label
    )


def draw_importance(fit: FittedTree, ax: Axes | None) -> Figure:
    importance = fit.importance()
    used = [i for i in np.argsort(-importance, kind="stable") if importance[i] > 0]
    shown = used[:_MOST_BARS]
    names = [wrap(fit.features[i].name, 32) for i in shown]
    row_height = 0.12 + 0.16 * max(map(len, names), default=1)
    ax = panel(ax, 6.4, 0.9 + row_height * max(3, len(shown)))
    percent = 100 * importance[shown] / (importance.sum() or 1)
    bars = ax.barh(range(len(shown)), percent, height=0.65, color=COLOURS[0])
    labels = [f"{share:.0f}" if share >= 1 else "< 1" for share in percent]
    ax.bar_label(bars, labels, padding=3, fontsize=8.5)
    ax.set_yticks(range(len(shown)), ["\n".join(lines) for lines in names])
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(1, len(shown)) - 0.4, -0.6)
    ax.set_xlim(0, 1.08 * max(percent, default=100 / 1.08))
    ax.set_xlabel("Share of importance (%)")
    if not used:
        ax.text(0.5, 0.5, "The tree has no split.", ha="center", transform=ax.transAxes)
    elif len(used) > len(shown):
        note_below(
            ax, [f"Not shown: {counted(len(used) - len(shown), 'less important variable')}."]
        )
    return finish(ax)
