"""What the HTTP services share: tokens, the guard at the door, and listening."""
