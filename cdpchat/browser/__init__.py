"""Finding or starting Chrome, and working one tab of it."""
