"""Made at run time, so that nothing key-like is committed."""

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
ADDRESS = "ana.souza" + "@" + "lojadaana.com.br"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(32))
