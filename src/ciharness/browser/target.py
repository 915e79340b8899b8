"""What a browser session needs to know of the app that it visits."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Protocol

from ciharness.database.data import Data
from ciharness.model.app_file import AppFile


class Target(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def origins(self) -> Sequence[str]:
        """The app's own."""

    @property
    def app(self) -> AppFile: ...

    @property
    def root(self) -> Path | None: ...

    @property
    def front_folder(self) -> str: ...

    @property
    def read_only(self) -> bool: ...

    @property
    def data(self) -> Data | None: ...

    @property
    def texts(self) -> Container[str]:
        """The free text in the database."""

    def restore(self) -> None:
        """Puts the database back as it was seeded."""

    def log_tail(self, side: str) -> str: ...
