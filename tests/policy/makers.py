"""Values with an inner structure, such as a checksum, made at run time."""

import uuid

MAKERS = {"uuid": lambda random: str(uuid.UUID(int=random.getrandbits(128), version=4))}
