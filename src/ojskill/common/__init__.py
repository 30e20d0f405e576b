"""Names and words that every layer shares. Nothing here needs NumPy, so `--help` and `fetch` start without it."""
