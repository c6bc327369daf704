"""None, and so Django leaves the toy's tables for the tests to make."""
