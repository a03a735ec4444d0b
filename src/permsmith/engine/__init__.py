"""The methods that count, rank, search and draw. They know arrays, but no families or rules."""
