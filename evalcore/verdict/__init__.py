"""What to ship, decided once and put in words."""
