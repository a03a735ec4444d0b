"""What the four families of labels and multisets share: positions and values that have classes."""
