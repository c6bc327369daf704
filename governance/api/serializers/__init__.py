"""What routes give."""
