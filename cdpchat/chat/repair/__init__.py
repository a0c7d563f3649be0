"""Finding out what is wrong with a site, and learning how it works now."""
