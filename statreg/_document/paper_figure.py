"""The Figure that statreg's plots return. Importing this file loads matplotlib."""

import io
from typing import Any

from matplotlib.figure import Figure

_NOTEBOOK_DPI = 96


class PaperFigure(Figure):
    """A Figure whose axes start in one plain style, and which a notebook shows without pyplot."""

    def __init__(self, colours: tuple[str, ...] = ("black",), **options: Any) -> None:
        super().__init__(**options)
        self._colours = colours
        self.row_letters: dict[str, str] = {}  # by the long names that they stand for
        self._room_below: dict[int, float] = {}  # inches, by row of panels

    def add_subplot(self, *position: Any, **options: Any) -> Any:
        ax = super().add_subplot(*position, **options)
        ax.set_prop_cycle(color=self._colours)
        for side, spine in ax.spines.items():
            spine.set(visible=side not in ("top", "right"), color="0.3", linewidth=0.7)
        ax.tick_params(labelsize=9, length=3, width=0.7, color="0.3")
        ax.set_axisbelow(True)
        return ax

    def make_room_below(self, ax: Any, inches: float) -> None:
        """Grow, so that the row of this panel has so much room for its ticks."""
        row = ax.get_subplotspec().rowspan.stop
        more = max(0.0, inches - self._room_below.get(row, 0))
        self._room_below[row] = self._room_below.get(row, 0) + more
        self.set_figheight(self.get_figheight() + more)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Draw at twice the size shown, to be sharp on dense screens."""
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=2 * _NOTEBOOK_DPI)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * _NOTEBOOK_DPI)}
