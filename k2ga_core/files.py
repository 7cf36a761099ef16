"""Write a file whole or not at all."""

import os
import uuid
from pathlib import Path

from k2ga_core.errors import K2GAError


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` with `content`. A failure or an interrupt leaves the old file as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".k2ga-{uuid.uuid4().hex}.part")
    try:
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise K2GAError(f'Could not write "{path}": {error.strerror}.') from error
