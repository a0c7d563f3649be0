"""What happens in the tab during a turn. `run.py` has the steps, in order."""
