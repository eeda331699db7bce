"""Newton's method for small convex problems whose leading parameters may not be negative."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

#: The loss at some parameters, and a function for the gradient and the Hessian there.
Objective: TypeAlias = Callable[[np.ndarray], tuple[float, Callable[[], tuple[np.ndarray, np.ndarray]]]]

MOST_STEPS = 100


def minimise(objective: Objective, start: np.ndarray, n_bounded: int) -> np.ndarray:
    """The optimum, to rounding, so that the result does not depend on the way there."""
    bounded = np.arange(len(start)) < n_bounded
    parameters = start
    loss, derivatives = objective(parameters)
    for _ in range(MOST_STEPS):
        gradient, hessian = derivatives()
        step = _bounded_step(gradient, hessian, np.where(bounded, -parameters, -np.inf))
        expected_gain = -gradient @ step
        if expected_gain < 1e-11 * (1 + abs(loss)):
            return parameters + step
        for size in 0.5 ** np.arange(40):
            new_loss, derivatives = objective(parameters + size * step)
            if new_loss <= loss - 1e-4 * size * expected_gain:
                break
        parameters, loss = parameters + size * step, new_loss
    return parameters


def _bounded_step(gradient: np.ndarray, hessian: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """The least of the quadratic model with no entry below `lowest`, by the active-set method."""
    step = np.zeros_like(gradient)
    fixed = (lowest == 0) & (gradient > 0)
    for _ in range(10 * len(step)):
        free = np.flatnonzero(~fixed)
        move = np.zeros_like(step)
        move[free] = np.linalg.solve(hessian[np.ix_(free, free)], -(gradient + hessian @ step)[free])
        blocked = np.flatnonzero(step + move < lowest)
        if len(blocked):
            shares = (lowest - step)[blocked] / move[blocked]
            first = blocked[shares.argmin()]
            step = np.maximum(step + shares.min() * move, lowest)
            step[first], fixed[first] = lowest[first], True
            continue
        step += move
        slopes = np.where(fixed, gradient + hessian @ step, 0)
        if slopes.min() > -1e-10:
            break
        fixed[slopes.argmin()] = False
    return step
