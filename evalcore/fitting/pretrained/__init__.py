"""Models that were fitted elsewhere: opened, given their own columns, and asked."""
