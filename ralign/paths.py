"""Where the shipped files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parent
APP = ROOT / "app"
ASSETS = ROOT / "assets"
PRETRAINED = ROOT / "pretrained"
