"""Work on a square matrix of truth values, a board, whose rows are positions and columns values."""
