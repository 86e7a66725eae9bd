"""A compact letter display: two means share a letter unless they differ."""

from string import ascii_letters

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._errors import StatregError


def letters_of(
    means: Floats, groups: list[Ints], first: Ints, second: Ints, p_values: Floats, alpha: float
) -> list[str]:
    """Each group starts anew, with a at its lowest mean. A mean that has no test gets no letter."""
    letters = [""] * len(means)
    is_tested = ~np.isnan(p_values)
    for group in groups:
        pairs = np.isin(first, group)
        tested = {*first[pairs & is_tested].tolist(), *second[pairs & is_tested].tolist()}
        cells = sorted((cell for cell in tested if not np.isnan(means[cell])), key=means.item)
        apart = pairs & (p_values < alpha)
        differing = set(zip(first[apart].tolist(), second[apart].tolist(), strict=True))
        for letter, alike in zip(ascii_letters, _alike(cells, differing), strict=False):
            for cell in alike:
                letters[cell] += letter
    return letters


def _alike(cells: list[int], differing: set[tuple[int, int]]) -> list[set[int]]:
    """Find the largest sets in which no two differ, adding one mean at a time."""
    sets: list[set[int]] = [set()]
    for cell in cells:
        like = {c for c in cells if (min(c, cell), max(c, cell)) not in differing}
        found = dict.fromkeys(map(frozenset, [*sets, *((own & like) | {cell} for own in sets)]))
        sets = [set(own) for own in found if not any(own < other for other in found)]
        if len(sets) > len(ascii_letters):
            raise StatregError(
                f"These means would need more than {len(ascii_letters)} letters. Leave out "
                "letters=True, and read pairwise()."
            )
    return sorted(sets, key=lambda own: sorted(map(cells.index, own)))
