"""Taking memory back: withdrawing, putting back, erasing, exporting and retention."""
