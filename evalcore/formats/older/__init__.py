"""What earlier releases stored, brought into today's shapes. No other code knows the old ones."""
