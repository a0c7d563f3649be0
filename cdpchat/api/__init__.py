"""The HTTP API: each protocol is a translation onto one `Question` and from one `Reply`."""
