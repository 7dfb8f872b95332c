"""Words, numbers, scripts and spelled times, with no model."""
