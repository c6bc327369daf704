"""What other actions share: writing an item, marking it late, auditing and telling people."""
