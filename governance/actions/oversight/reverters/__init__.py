"""Each type's part in a withdrawal: its plan, applying that, and putting it back."""
