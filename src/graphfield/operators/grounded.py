"""The Gaussian with a polynomial precision, data, and a variance of its own for each level.

The precision is M = Q + W + Σ γ_c v_c v_cᵀ, where Q = (a + bL)^p, W is diagonal, and γ_c gives the
level v_c the prior variance asked for. Q is singular or nearly so along each v_c, and the last
term is dense, so neither is factorised. Write f = h + s·v with h zero at the component's anchor.
The precision A of h is Q + W without the anchor's row and column, which is sparse and no worse
conditioned than the graph itself. With z the extension of v from the anchor that Q + W leaves at
rest, and y = A⁻¹v,

    M⁻¹ = A⁻¹ + [z y] N [z y]ᵀ

for a 2 × 2 matrix N per component. This holds for a = 0 and for a level of zero too.
"""

import numpy as np

from graphfield.arrays import Array
from graphfield.linalg.cholesky import Cholesky
from graphfield.operators.pattern import Pattern

_SHARP = 1e4

_SAFE = 2e-6
"""Below this risk the variances need no check."""

_ROUNDING = 3e-17
"""The relative error that each entry of a row may bring to the row's pivot."""


class Grounded:
    """One factorisation of M. `solution` is M⁻¹ times the `columns` given, solved alongside."""

    def __init__(
        self,
        pattern: Pattern,
        constant: float,
        slope: float,
        levels: Array | float = 0.0,
        data: Array | float = 0.0,
        columns: Array | None = None,
    ) -> None:
        self._pattern, self._topology = pattern, pattern.topology
        v, anchors, total = pattern.null, pattern.anchors, pattern.topology.total
        at_zero = constant**pattern.power
        entries, coupling = pattern.expand(constant, slope)
        stiffness, own = entries[pattern.diagonal], np.broadcast_to(at_zero + data, v.shape)
        entries[pattern.diagonal] = stiffness + own
        entries[pattern.diagonal[anchors]] = 1
        self._factor = Cholesky(pattern.symbolic, entries)

        given = np.empty((len(v), 0)) if columns is None else columns
        probe = np.sqrt(stiffness) * pattern.signs
        solved = self._inner(np.column_stack([own * v, v, stiffness * v, probe, given]))
        self._zy = np.array([v - solved[:, 0], solved[:, 1]])
        z, y = self._zy
        if (sharp := (own > _SHARP * stiffness) & (stiffness > 0)).any():  # z has lost its digits
            direct = self._inner(-(coupling * pattern.topology.at_nodes(v[anchors]))[:, None])[:, 0]
            z[sharp] = direct[sharp]
        self.condition = float(np.abs(solved[:, 2] / v).max())
        """An estimate of A's condition number, after scaling, among smooth vectors."""
        self.risk = _ROUNDING * len(entries) / len(v) * abs(float(probe @ solved[:, 3]))
        """About the most that rounding can have added to log det A, from the trace of A⁻¹ after
        scaling. It sees what `condition` cannot: a hub makes the entries among its neighbours
        huge, and leaves the differences between those neighbours as loose as ever."""
        self._terms = constant, slope, data

        rest = v[anchors] * (own[anchors] * v[anchors] - total(coupling * solved[:, 0]))
        vz, vy, excess = total(v * z), total(v * y), 1 - levels * at_zero
        determinant = rest * (levels + excess * vy) + excess * vz**2
        if not np.all(determinant > 0):
            raise np.linalg.LinAlgError("The precision is not positive definite.")
        self._n = np.array([levels + excess * vy, -excess * vz, -excess * rest]) / determinant
        self._vy, self._level_share = vy, levels / determinant
        self.log_terms: Array = self._factor.log_pivots
        """These add up, over a component, to the log of det M times its level."""
        self.log_terms[anchors] = np.log(determinant / v[anchors] ** 2)
        self.solution = solved[:, 4:] + self._correction(given)

    def solve(self, columns: Array) -> Array:
        """M⁻¹ times the columns."""
        return self._inner(columns.astype(float)) + self._correction(columns)

    def measured_error(self) -> float:
        """What rounding has in fact done to the factor F, as an error in log det A.

        For x = F⁻ᵀ z, the energy xᵀ A x should be zᵀ z. It is found from products with a + bL,
        which lose few digits. The difference has the error of log det A as its mean, and the
        relative errors of the variances along all directions as its spread.
        """
        pattern, (constant, slope, data) = self._pattern, self._terms
        noise = 2.0 * np.random.default_rng(0).integers(2, size=(len(pattern.null), 4)) - 1
        noise[pattern.anchors] = 0
        x = self._factor.colour(noise)
        x[pattern.anchors] = 0
        left, right = pattern.halves(constant, slope, x)
        excess = left * right + np.reshape(data, (-1, 1)) * x * x - noise * noise
        return float(np.sqrt(np.mean(excess.sum(axis=0) ** 2)))

    def variances(self) -> Array:
        """The diagonal of M⁻¹."""
        # For the first power the recursion adds positive terms alone, and nothing can cancel.
        if self._pattern.power > 1 and self.risk > _SAFE:
            inner = self._factor.checked_inverse_diagonal(min(self.risk, 1e-3))
        else:
            inner = self._factor.inverse_diagonal()
        inner[self._pattern.anchors] = 0
        (z, y), (zz, zy, yy) = self._zy, map(self._topology.at_nodes, self._n)
        return np.asarray(inner + zz * z * z + 2 * zy * z * y + yy * y * y)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Columns from N(0, M⁻¹)."""
        topology, (zz, zy, _) = self._topology, self._n
        draws = self._factor.colour(rng.standard_normal((topology.n, count)))
        draws[self._pattern.anchors] = 0
        # N is indefinite. Removing the draw's part along y leaves a definite matrix to add, and
        # these are its Cholesky factor's entries. An island has no y.
        inverse, first = _ratio(1.0, self._vy), np.sqrt(zz.clip(0))
        cross, second = _ratio(zy, first), np.sqrt(inverse * _ratio(self._level_share, zz))
        one, other = rng.standard_normal((2, len(zz), count))
        along = topology.total(self._pattern.null[:, None] * draws)
        of_y = cross[:, None] * one + second[:, None] * other - inverse[:, None] * along
        return draws + self._combine(first[:, None] * one, of_y)

    def _inner(self, columns: Array) -> Array:
        columns[self._pattern.anchors] = 0
        return self._factor.solve(columns)

    def _correction(self, columns: Array) -> Array:
        if len(self._vy) == 1:
            on_z, on_y = (self._zy @ columns)[:, None]
        else:
            on_z, on_y = (self._topology.total(vector[:, None] * columns) for vector in self._zy)
        zz, zy, yy = self._n[..., None]
        return self._combine(zz * on_z + zy * on_y, zy * on_z + yy * on_y)

    def _combine(self, of_z: Array, of_y: Array) -> Array:
        if len(self._vy) == 1:
            return np.asarray(self._zy.T @ np.vstack([of_z, of_y]))
        (z, y), at_nodes = self._zy[..., None], self._topology.at_nodes
        return np.asarray(z * at_nodes(of_z) + y * at_nodes(of_y))


def _ratio(top: Array | float, bottom: Array) -> Array:
    """The quotient, or zero where there is none."""
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(bottom), where=bottom > 0))
