"""Finding and stepping perfect matchings, in O(n^3 / 64) at worst and O(n^2) on most boards."""

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import matchings as kernel
from permsmith.engine.arrays import Array, Board


class BipartiteGraph:
    """A board in the form that the kernel searches."""

    def __init__(self, board: Board) -> None:
        n = len(board)
        self.board, words = np.ascontiguousarray(board), n // 64 + 1
        takers = np.zeros((n, 8 * words), np.uint8)
        takers[:, : (n + 7) // 8] = np.packbits(self.board, axis=0, bitorder="little").T
        self._takers = takers.view("<u8").astype(np.uint64, copy=False)
        is_used = self._takers != 0
        ends = is_used.argmax(axis=1), words - is_used[:, ::-1].argmax(axis=1)
        self._spans = np.stack(ends, axis=1).astype(np.int32)

    def at(self, member: Array) -> kernel.Matching:
        """Return a matching that changes `member` in place."""
        return kernel.Matching(self.board.view(np.uint8), self._takers, self._spans, member)

    def match(self) -> tuple[Array, Array]:
        """Return any member. If there is none, return also values that too few positions allow."""
        member = np.full(len(self.board), -1, np.int32)
        return member, self.at(member).match_all()


def hall_violator(board: Board) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """Return positions and the fewer values that they allow, for a board with no matching."""
    positions = np.sort(BipartiteGraph(board.T).match()[1])
    return positions, np.flatnonzero(board[positions].any(axis=0))


def block_numbers(board: Board, member: Array) -> tuple[Array, Array]:
    """Return the block of each position and of each value. Every member stays within blocks."""
    position_of = np.argsort(member).astype(np.int32)
    blocks = kernel.number_blocks(board.view(np.uint8), position_of)
    return blocks, blocks[position_of]
