"""What waits for a person to decide: proposals, lessons and rules to check."""
