"""All that a kind of problem provides. Start at `problem`."""
