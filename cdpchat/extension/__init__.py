"""The browser extension as a way into Chrome: its host, our link to that, and installing both."""
