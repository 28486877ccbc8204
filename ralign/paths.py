"""Where the shipped files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

from ralign.store import MODELS

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parent
APP = ROOT / "app"
ASSETS = ROOT / "assets"
PRETRAINED = ROOT / "pretrained"


def model_folder(model: str | Path) -> Path:
    """A folder; or else the name of one of the lab's stored models; or else that of a shipped one."""
    if isinstance(model, str) and not (Path(model) / "card.json").is_file():
        if model in MODELS.names():
            return MODELS.folder(model)
        if model.isidentifier() and (PRETRAINED / model).is_dir():
            return PRETRAINED / model
    return Path(model).resolve()
