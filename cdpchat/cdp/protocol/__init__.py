"""One module for each protocol domain. Written by tools/generate_cdp.py: do not edit."""
