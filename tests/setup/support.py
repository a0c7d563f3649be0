def only_inserts(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


def backups(file):
    return sorted(file.path.parent.glob("*.bak"))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
