"""An active-set method for the duals of SVM+ (see `dual`) and of the ordinary SVM, on few rows.

It keeps a Cholesky factor RᵀR of the Hessian of the free variables, and holds the others exactly at
a bound. A round frees some whose constraints are violated, and takes Newton's step. Where that
would take a variable past a bound, it stops there, drops the variable, and aims again. Freeing or
dropping one only updates the factor, so a start near the solution leaves little to do.
"""

import math
from typing import NamedTuple

import numpy as np

from lupi.arrays import Array
from lupi.compiled import add_multiple, compiled, dot

# A pivot below this share of its diagonal entry is rounding: the variable depends on the others.
SMALLEST_PIVOT = 1e-13
PATIENCE = 3  # rounds without a gain
MIN_FREED = 6


class Programme(NamedTuple):
    """Its variables are n α's and, for SVM+, n β's, each between 0 and its entry in `limits`.

    Σ signs·u stays 0. For SVM+, Σu stays fixed too. Adding the squares of these sums, times
    `penalty`, changes nothing on the feasible set, and lets the factor exist.
    """

    signed: Array  # K times yyᵀ
    centred: Array  # K*, which an ordinary SVM does not read
    gamma: float
    signs: Array
    limits: Array
    penalty: float
    offset: float = 0.0


class Point(NamedTuple):
    """The variables, their gradient and, for SVM+, α + β − `offset`, which K* multiplies.

    A small γ holds α + β so near to C that the digits which matter are lost in β. With C as the
    offset they are kept. With 0, the rows whose multipliers are both 0 cost nothing.
    """

    u: Array
    gradient: Array
    sums: Array


class Factor(NamedTuple):
    """R, the free variables in its order, and R⁻ᵀ times their two constraints and gradient."""

    upper: Array
    free: Array
    sides: Array


@compiled
def minimise(dual: Programme, point: Point, gap: float, max_rounds: int) -> int:
    """Move the feasible `point` to the minimum, fill in its gradient, and return the rounds taken.

    This stops at a relative duality gap of `gap`, or where rounding allows no better.
    """
    u, gradient, count = point.u, point.gradient, len(point.u)
    total = u.sum() if _is_plus(dual) else dual.limits.sum()
    factor = Factor(np.empty((count, count + 1)), np.empty(count, np.int64), np.empty((3, count)))
    work, size = np.empty(count), 0
    for variable in range(count):
        if 0 < u[variable] < dual.limits[variable] or (variable == count - 1 and not size):
            _prepare(dual, factor, size, variable, 0.0, work)
            size = _append(factor, size, work)
    lowest, waited = np.inf, 0
    for done in range(max_rounds):
        value = _differentiate(dual, point)
        for at in range(size):
            factor.sides[2, at] = gradient[factor.free[at]]
        _solve_lower(factor.upper, factor.sides[2, :size])
        intercept, level = _multipliers(factor.sides, size)
        for variable in range(count):
            surplus = gradient[variable] + intercept * dual.signs[variable] + level
            work[variable] = -surplus if u[variable] else surplus
        noise = 0.0
        for at in range(size):
            noise = max(noise, abs(work[factor.free[at]]))
            work[factor.free[at]] = 0
        allowed = gap * abs(value) / total
        violated = _most_negative(work, MIN_FREED + size // 6, allowed)
        waited = 0 if value < lowest else waited + 1
        if (noise <= allowed and not len(violated)) or waited == PATIENCE:
            return done
        lowest = min(lowest, value)
        for variable in violated:
            is_dependent = _prepare(dual, factor, size, variable, gradient[variable], work)
            added = factor.sides[:, size]
            surplus = added[2] + intercept * added[0] + level * added[1]  # after the step so far
            if surplus > 0 if u[variable] else surplus < 0:
                size = _append(factor, size, work)
                if is_dependent:
                    break
                intercept, level = _multipliers(factor.sides, size)
        size = _descend(dual, factor, size, point, work)
    _differentiate(dual, point)
    return max_rounds


@compiled
def _is_plus(dual: Programme) -> bool:
    return len(dual.signs) > len(dual.signed)


@compiled
def _most_negative(values: Array, most: int, allowed: float) -> Array:
    """Return the positions of the lowest values below −`allowed`, the lowest first."""
    found, size = np.empty(most + 1, np.int64), 0
    for position in range(len(values)):
        if values[position] < -allowed:
            at = size
            while at and values[position] < values[found[at - 1]]:
                found[at] = found[at - 1]
                at -= 1
            found[at] = position
            size = min(size + 1, most)
    return found[:size]


@compiled
def _differentiate(dual: Programme, point: Point) -> float:
    """Fill in the gradient, and return the objective."""
    n, (u, gradient, sums) = len(dual.signed), point
    margins, slacks = gradient[:n], gradient[n:]
    gradient[:] = 0
    for row in range(n):
        if u[row]:
            add_multiple(margins, u[row], dual.signed[row])
    for row in range(len(sums)):
        if sums[row]:
            add_multiple(slacks, sums[row] / dual.gamma, dual.centred[row])
    norms = dot(margins, u) + dot(sums, slacks)
    for row in range(n):
        margins[row] += (slacks[row] if len(slacks) else 0) - 1
    return float(norms / 2 - u[:n].sum())


@compiled
def _prepare(
    dual: Programme, factor: Factor, size: int, variable: int, slope: float, column: Array
) -> bool:
    """Compute R's next `column`, and the sides' next entries. Say if the pivot is only rounding."""
    n, signs, summed = len(dual.signed), dual.signs, 1.0 if _is_plus(dual) else 0.0
    factor.free[size] = variable
    row = variable if variable < n else variable - n
    for at in range(size + 1):
        other = factor.free[at]
        column[at] = dual.penalty * (signs[variable] * signs[other] + summed)
        if summed:
            column[at] += dual.centred[row, other if other < n else other - n] / dual.gamma
        if variable < n and other < n:
            column[at] += dual.signed[variable, other]
    above, floor = column[:size], SMALLEST_PIVOT * column[size]
    _solve_lower(factor.upper, above)
    pivot = column[size] - dot(above, above)
    column[size] = math.sqrt(max(pivot, floor))
    for side, entry in enumerate((signs[variable], summed, slope)):
        factor.sides[side, size] = (entry - dot(above, factor.sides[side])) / column[size]
    return bool(pivot < floor)


@compiled
def _append(factor: Factor, size: int, column: Array) -> int:
    for at in range(size + 1):
        factor.upper[at, size] = column[at]
    return size + 1


@compiled
def _descend(dual: Programme, factor: Factor, size: int, point: Point, work: Array) -> int:
    """Move to the minimum over the free variables that meet no bound. Return how many they are."""
    (upper, free, sides), (u, _, sums), n = factor, point, len(dual.signed)
    while True:
        intercept, level = _multipliers(sides, size)
        step = work[:size]
        add_multiple(sides[2, :size], intercept, sides[0])
        add_multiple(sides[2, :size], level, sides[1])
        for at in range(size - 1, -1, -1):
            step[at] = -(sides[2, at] + dot(step[at + 1 :], upper[at, at + 1 :])) / upper[at, at]
        length, blocking = 1.0, -1
        for at in range(size):
            room = u[free[at]] if step[at] < 0 else dual.limits[free[at]] - u[free[at]]
            if length * abs(step[at]) > room and _is_spare(dual, free[:size], at):
                length, blocking = room / abs(step[at]), at
        for at in range(size):
            u[free[at]] = min(max(0.0, u[free[at]] + length * step[at]), dual.limits[free[at]])
            sides[2, at] *= 1 - length
            if len(sums):
                sums[free[at] if free[at] < n else free[at] - n] += length * step[at]
        if blocking < 0:
            return size
        u[free[blocking]] = 0 if step[blocking] < 0 else dual.limits[free[blocking]]
        row = free[blocking] % n
        if len(sums) and not (u[row] or u[n + row]):
            sums[row] = -dual.offset
        size = _drop(factor, size, blocking)


@compiled
def _is_spare(dual: Programme, free: Array, at: int) -> bool:
    """Whether the others keep the constraints independent. If not, this one's step is rounding."""
    if not _is_plus(dual):
        return len(free) > 1
    first, unlike = dual.signs[free[0 if at else 1]], 0
    for other in range(len(free)):
        unlike += other != at and dual.signs[free[other]] != first
    return unlike > 0


@compiled
def _drop(factor: Factor, size: int, at: int) -> int:
    """Delete R's column `at`, and make R triangular again by Givens rotations."""
    upper, free, sides = factor
    for row in range(at + 1):
        _shift(upper[row, at:size])
    for row in range(at, size - 1):
        free[row] = free[row + 1]
        first, second = upper[row, row : size - 1], upper[row + 1, row:size]
        _shift(second)
        radius = math.sqrt(first[0] ** 2 + second[0] ** 2)
        cosine, sine = first[0] / radius, second[0] / radius
        for i in range(len(first)):
            a, b = first[i], second[i]
            first[i], second[i] = cosine * a + sine * b, cosine * b - sine * a
        for side in range(3):
            a, b = sides[side, row], sides[side, row + 1]
            sides[side, row], sides[side, row + 1] = cosine * a + sine * b, cosine * b - sine * a
    return size - 1


@compiled
def _shift(values: Array) -> None:
    for i in range(len(values) - 1):
        values[i] = values[i + 1]


@compiled
def _solve_lower(upper: Array, values: Array) -> None:
    """Overwrite `values` with R⁻ᵀ·values."""
    for at in range(len(values)):
        values[at] /= upper[at, at]
        add_multiple(values[at + 1 :], -values[at], upper[at, at + 1 :])


@compiled
def _multipliers(sides: Array, size: int) -> tuple[float, float]:
    """Return those of the two constraints, with which Newton's step stays feasible."""
    signs, ones, slopes = sides[0, :size], sides[1, :size], sides[2, :size]
    a, b, d = dot(signs, signs), dot(signs, ones), dot(ones, ones)
    first, second = dot(signs, slopes), dot(ones, slopes)
    if not d:  # an ordinary SVM has only the first
        return -first / a, 0.0
    return (b * second - d * first) / (a * d - b * b), (b * first - a * second) / (a * d - b * b)
