"""The finished rows of a batch, kept beside its output so that a stopped run resumes."""

import json
from collections.abc import Iterator
from pathlib import Path

from ralign.errors import TableError


class Journal:
    """A line of JSON for each chunk, after one that names the job. Another job's journal is started afresh."""

    def __init__(self, output: Path, identity: str) -> None:
        self.path = output.with_name(f"{output.name}.unfinished")
        self.rows, first = 0, f"{identity}\n".encode()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(0)
                end = len(first) if file.readline() == first else 0
                # A kill can leave half a line at the end.
                while end and (line := file.readline()).endswith(b"]]\n"):
                    self.rows, end = self.rows + len(json.loads(line)), end + len(line)
                file.truncate(end)
                file.write(b"" if end else first)
        except OSError as error:
            raise TableError(f"Cannot write {output}: {error.strerror}. Choose another place.") from None

    def add(self, chunk: list[list[str]]) -> None:
        try:
            with self.path.open("a", encoding="ascii", newline="\n") as file:
                file.write(json.dumps(chunk) + "\n")
        except OSError as error:
            raise TableError(
                f"Cannot write {self.path}: {error.strerror}. Mend that, and run again to resume."
            ) from None
        self.rows += len(chunk)

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open("rb") as file:
            file.readline()
            for line in file:
                yield from json.loads(line)
