"""A lab's own models and precedents: named folders in its data directory, which appear and vanish whole."""

import os
import re
import shutil
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import platformdirs

from ralign.errors import ModelError

SETTING = "RALIGN_HOME"
MAX_ARCHIVE_BYTES = 500_000_000

_NAME = re.compile(r"\w(?:[\w .+()-]{0,58}[\w)])?")
_FILE = re.compile(r"[a-z]+\.(?:json|safetensors|parquet)")


def home() -> Path:
    return Path(os.environ.get(SETTING) or platformdirs.user_data_dir("RAlign", appauthor=False))


@dataclass(frozen=True)
class Shelf:
    noun: str

    @property
    def path(self) -> Path:
        return home() / f"{self.noun}s"

    def names(self) -> list[str]:
        return sorted((card.parent.name for card in self.path.glob("[!.]*/card.json")), key=str.casefold)

    def folder(self, name: str) -> Path:
        if name not in self.names():
            raise ModelError(f'There is no {self.noun} "{name[:60]}". Stored: {", ".join(self.names()) or "none"}.')
        return self.path / name

    def check_free(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise ModelError(f"Name the {self.noun} with up to 60 letters, digits, spaces and hyphens.")
        if name.casefold() in map(str.casefold, self.names()):
            raise ModelError(f'A {self.noun} "{name}" is stored already. Choose another name, or delete that one.')

    @contextmanager
    def adding(self, name: str) -> Iterator[Path]:
        """A hidden folder to fill. It gets its name only if the block ends well."""
        self.check_free(name)
        partial = self.path / f".{uuid.uuid4().hex}" / name
        try:
            partial.mkdir(parents=True)
            yield partial
            self.check_free(name)
            partial.rename(self.path / name)
        except OSError as error:
            raise ModelError(
                f"Cannot write in {self.path}: {error.strerror}. Set {SETTING} to another folder."
            ) from None
        finally:
            shutil.rmtree(partial.parent, ignore_errors=True)

    def delete(self, name: str) -> None:
        shutil.rmtree(self.folder(name).rename(self.path / f".{uuid.uuid4().hex}"))

    def exported(self, name: str) -> bytes:
        with zipfile.ZipFile(content := BytesIO(), "w") as archive:
            for file in sorted(self.folder(name).iterdir()):
                if _FILE.fullmatch(file.name):
                    archive.write(file, file.name)
        return content.getvalue()

    def imported(self, name: str, source: Path | bytes, check: Callable[[Path], object]) -> None:
        """Take only the files that such a folder has, whatever else the archive holds. `check` must open them."""
        with self.adding(name) as folder:
            try:
                with zipfile.ZipFile(BytesIO(source) if isinstance(source, bytes) else source) as archive:
                    members = [each for each in archive.infolist() if _FILE.fullmatch(Path(each.filename).name)]
                    if sum(each.file_size for each in members) > MAX_ARCHIVE_BYTES:
                        raise ModelError(f"This archive unpacks to over {MAX_ARCHIVE_BYTES // 10**6} MB.")
                    for each in members:
                        (folder / Path(each.filename).name).write_bytes(archive.read(each))
            except (zipfile.BadZipFile, FileNotFoundError, IsADirectoryError, RuntimeError, NotImplementedError):
                raise ModelError(f"This is not a ZIP file that can be opened. Export the {self.noun} again.") from None
            if not (folder / "card.json").exists():
                raise ModelError(f"This archive holds no {self.noun}. Give one that RAlign exported.")
            check(folder)


MODELS, COLLECTIONS = Shelf("model"), Shelf("collection")
