"""Writing files so that a kill or a full disk never leaves half of one."""

from collections.abc import Callable
from pathlib import Path

from ralign.errors import RAlignError


def replace_file(path: Path, write: Callable[[Path], object]) -> None:
    """Call `write` on a file beside `path`, and rename it when that is done."""
    if path.is_dir():
        raise RAlignError(f"{path} is a folder. Give the name of a file.")
    partial = path.with_name(f".partial-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(partial)
        partial.replace(path)
    except OSError as error:
        raise RAlignError(f"Cannot write {path}: {error.strerror}. Close it, or choose another place.") from None
    finally:
        if partial.is_file():
            partial.unlink()
