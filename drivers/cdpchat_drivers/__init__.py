"""What we know of each site. Nothing here waits: bytes or HTML go in, typed events come out."""
