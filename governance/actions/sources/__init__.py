"""Outside material, and the facts and audits that come of it."""
