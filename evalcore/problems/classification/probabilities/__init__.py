"""Whether probabilities mean what they say, and what they tell of rows with no label."""
