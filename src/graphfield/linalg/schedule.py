"""Share a tree of supernodes between threads, and place what each hands to its parent."""

from typing import TypeAlias

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.linalg import etree
from graphfield.linalg.jit import jit
from graphfield.linalg.threads import WORTH_SHARING, thread_count

Stages: TypeAlias = list[list[tuple[int, int]]]
"""Ranges of supernodes, leaves first. Those within a stage do not depend on each other."""


def plan_stages(parent: Indices, work: Array) -> Stages:
    """First whole subtrees, the longest task first, and then the few supernodes above them."""
    count = len(parent)
    if thread_count() == 1 or work.sum() < WORTH_SHARING:
        return [[(0, count)]]
    size = etree.postorder(parent)[1]
    done = np.concatenate([[0], np.cumsum(work)])
    subtree = done[1:] - done[np.arange(count) + 1 - size]
    share = work.sum() / (3 * thread_count())
    large = np.flatnonzero(subtree > share)
    top: list[int] = sorted(large[np.argsort(-subtree[large])[: 16 * thread_count()]].tolist())
    # Between two top supernodes lie whole subtrees; cut them where a share is full.
    roots = np.flatnonzero(np.isin(parent, [-1, *top]))
    cuts, last = {0, count, *top, *(s + 1 for s in top)}, 0
    for end in roots[np.diff(done[roots + 1] // (share / 4), prepend=-1) > 0] + 1:
        cuts.add(end)
    leaves = []
    for end in sorted(cuts)[1:]:
        if last not in top:
            leaves.append((int(last), int(end)))
        last = end
    leaves.sort(key=lambda task: done[task[0]] - done[task[1]])
    height = dict.fromkeys(top, 0)
    for s in top:
        if parent[s] >= 0:
            height[parent[s]] = max(height[parent[s]], height[s] + 1)
    levels = sorted(set(height.values()))
    return [leaves, *([(int(s), int(s) + 1) for s in top if height[s] == h] for h in levels)]


@jit
def plan_workspace(
    tasks: Indices, parent: Indices, size: Indices, child_start: Indices, children: Indices
) -> Indices:
    """The offset of each update matrix, and last the size of the workspace.

    Each task has two stacks, for odd and even depths, so that a supernode can push its own matrix
    while it reads its children's, and nothing is ever moved.
    """
    count = len(parent)
    side, offset = np.full(count, 0), np.full(count + 1, 0)
    for s in range(count - 1, -1, -1):
        if parent[s] >= 0:
            side[s] = 1 - side[parent[s]]
    for t in range(len(tasks)):
        first, last = tasks[t, 0], tasks[t, 1]
        top, peak = np.full(2, 0), np.full(2, 0)
        for s in range(first, last):
            offset[s] = top[side[s]]
            top[side[s]] += size[s]
            peak[side[s]] = max(peak[side[s]], top[side[s]])
            for c in range(child_start[s], child_start[s + 1]):
                if children[c] >= first:
                    top[1 - side[s]] -= size[children[c]]
        for s in range(first, last):
            offset[s] += offset[count] + side[s] * peak[0]
        offset[count] += peak[0] + peak[1]
    return offset
