"""The release number, and the identity of the source between releases."""

import hashlib
from pathlib import Path

__version__ = "0.1.0"

# The libraries whose versions can change a result.
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")


def compute_source_digest(directory: Path) -> str:
    """Return a SHA-256 of the modules under `directory` that is the same for every way to install one commit."""
    digest = hashlib.sha256()
    for parts in sorted(path.relative_to(directory).with_suffix("").parts for path in directory.rglob("*.py")):
        # Only a wheel has `_data` inside the package. Editors' backups and checkpoints are not importable.
        if parts[0] != "_data" and all(part.isidentifier() for part in parts):
            source = directory.joinpath(*parts).with_suffix(".py").read_bytes().replace(b"\r\n", b"\n")
            digest.update(".".join(parts).encode() + hashlib.sha256(source).digest())
    return digest.hexdigest()
