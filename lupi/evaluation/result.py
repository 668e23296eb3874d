"""What `compare` returns."""

import math
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from lupi.evaluation.evidence import Interval, typeset
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import NONE, PLACEBOS, REAL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEYS = ["dataset", "size", "method"]
GAINS = {
    "Over its twin": ["effect", "low", "high"],
    "Over its closest placebo": ["over_placebo", "over_placebo_low", "over_placebo_high"],
    "Over the best ordinary model": ["over_ordinary", "over_ordinary_low", "over_ordinary_high"],
}
LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after the end of a row, it would start a length
        "*": "{*}",
        "−": "$-$",
        "²": "$^2$",
    }
)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The scores and verdicts of `compare`. Print it for the table in short.

    Attributes
    ----------
    scores : DataFrame
        A row for each fit: `dataset`, `size`, `repeat`, `method`, `given` and `score`. `given` is
        "z", "none" or a placebo's name. The method "best ordinary model" is given "none". A fit
        that failed has a score of NaN.
    table : DataFrame
        A row for each `dataset`, `size` and `method`, with its `verdict` and its `score` with z.
        `effect` is its gain over its twin, between `low` and `high`. `over_placebo` is its gain
        over the `placebo` that it is least sure to beat, and `over_ordinary` that over the best
        ordinary model; each has a `_low` and a `_high`. `repeats` counts the draws on which none
        of its fits failed, and `unlabelled` the unlabelled rows that it trained on. `metric` and
        `margin` are those of the data set.
    failures : DataFrame
        The fits that failed, named as in `scores`, each with its `error`.
    notes : list of str
        What was encoded, how many scores were read from a folder, and what the fits warned of.
    """

    scores: pd.DataFrame
    table: pd.DataFrame
    failures: pd.DataFrame
    notes: list[str]

    def plot(self) -> "Figure":
        """Draw each method's gain over its twin, beside its placebos' and the ordinary model's."""
        import matplotlib.pyplot as plt

        from lupi.evaluation.figure import draw_gains, literal

        fits = self.scores.set_index([*KEYS, "repeat", "given"])["score"].unstack()
        gains = fits.sub(fits[NONE], axis=0).groupby(KEYS).mean()
        placebos = [name for name in self.scores["given"].unique() if name not in (REAL, NONE)]
        panels = list(self.table.groupby("dataset", sort=False))
        heights = [0.5 + 0.45 * len(rows) for _, rows in panels]
        figure = plt.figure(
            figsize=(7.5, sum(heights) + 0.6 * len(panels) + 0.5), layout="constrained"
        )
        axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for ax, (name, rows) in zip(axes, panels, strict=True):
            shown = gains.loc[pd.MultiIndex.from_frame(rows[KEYS])]
            draw_gains(
                ax,
                rows,
                [f"{m}, {n:,} labels" for m, n in zip(rows["method"], rows["size"], strict=True)],
                {PLACEBOS[p].label if p in PLACEBOS else p: shown[p] for p in placebos},
                rows["margin"].iloc[0],
                rows["metric"].iloc[0],
            )
            ordinary, label = rows["effect"] - rows["over_ordinary"], "best ordinary model"
            if ordinary.notna().any():
                ax.plot(ordinary, range(len(rows)), "|", color="#D55E00", ms=16, mew=2, label=label)
            ax.set_title(literal(name), loc="left")
        handles, labels = axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
        return figure

    def to_latex(self) -> str:
        """Return the table in short, as a `tabular` that needs the package booktabs."""
        shown = self._shown()

        def line(cells: Any) -> str:
            return " & ".join(cell.translate(LATEX) for cell in cells) + r" \\"

        columns = "".join("r" if name in ("Labels", "Score", *GAINS) else "l" for name in shown)
        head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(shown.columns), r"\midrule"]
        return "\n".join(
            [*head, *map(line, shown.to_numpy()), r"\bottomrule", r"\end{tabular}", ""]
        )

    def __repr__(self) -> str:
        return "\n".join([self._shown().to_string(index=False), *self._remarks()])

    def _repr_html_(self) -> str:
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks())
        table = self._shown().to_html(index=False)
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{remarks}</div>'

    def _remarks(self) -> list[str]:
        failed = [describe_failures(self.failures)] if len(self.failures) else []
        return failed + [f"Note: {note}" for note in self.notes]

    def _shown(self) -> pd.DataFrame:
        def cells(row: pd.Series) -> dict[str, str]:
            spec = digits(row["margin"])
            gains = {title: Interval(*row[names]) for title, names in GAINS.items()}
            return {
                "Data": row["dataset"],
                "Labels": f"{row['size']:,}",
                "Method": row["method"],
                "Verdict": row["verdict"],
                "Metric": row["metric"],
                "Score": _written(Interval(row["score"], math.nan, math.nan), spec),
                **{title: _written(gain, f"+{spec}") for title, gain in gains.items()},
            }

        return pd.DataFrame(cells(row) for _, row in self.table.iterrows())


def _written(value: Interval, spec: str) -> str:
    if math.isnan(value.mean):
        return "n/a"
    return typeset(value.mean, spec) if math.isnan(value.low) else format(value, spec)


def describe_failures(failures: pd.DataFrame) -> str:
    first = failures.iloc[0]
    cell = ", ".join(f"{key}={value}" for key, value in first.drop("error").items())
    return (
        f"{len(failures):,} of the fits failed, and their differences are left out: see "
        f"`failures`. The first, at {cell}, raised {first['error']}"
    )
