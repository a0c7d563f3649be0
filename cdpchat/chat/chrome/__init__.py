"""Getting and keeping a tab in Chrome, and finding a turn again after a loss."""
