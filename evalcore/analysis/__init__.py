"""What the predictions show: the result, its findings and its figures' tables."""
