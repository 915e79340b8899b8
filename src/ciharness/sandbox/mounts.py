"""The file system that a sandbox sees: nothing, but for what is mounted here."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/sys", "/nix/store")
SYSTEM_CACHES = ("/var/cache/fontconfig",)

MountKind = Literal["--ro-bind", "--bind", "--tmpfs", "--symlink", "--proc", "--dev"]


@dataclass(frozen=True)
class Mount:
    kind: MountKind
    source: Path | None = None


_NOTHING = Mount("--tmpfs")


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


class Mounts:
    """The deeper of two mounts wins, and at one place the later."""

    def __init__(self) -> None:
        self._at = {Path("/proc"): Mount("--proc"), Path("/dev"): Mount("--dev")}
        self._at |= dict.fromkeys((Path("/tmp"), Path("/var/tmp"), Path("/run")), Mount("--tmpfs"))
        for path in map(Path, (*SYSTEM, *SYSTEM_CACHES)):
            if path.is_symlink():
                self._at[path] = Mount("--symlink", real(path))
            self.show(real(path))
        self.hide(_closed_to_others())

    def show(self, path: Path, *, write: bool = False) -> None:
        """At its own place, and at the place that it was named by. A path that does not exist is passed over."""
        source = real(path)
        if not os.access(source, os.F_OK):
            return
        for place in dict.fromkeys((source, Path(os.path.abspath(path)))):  # noqa: PTH100 (links must stay)
            outer = self._around(place)
            # Within a mounted folder the links are there too, and lead to the first place.
            linked = place != source and (
                self._is_own_place(outer) or self._at.get(outer, _NOTHING).kind == "--symlink"
            )
            if not linked and not (self.shows(place, write=write) and place == source):
                self._at[place] = Mount("--bind" if write else "--ro-bind", source)

    def replace(self, place: Path, source: Path, *, write: bool = False) -> None:
        """Put something else at `place`."""
        self._at[place] = Mount("--bind" if write else "--ro-bind", source)

    def hide(self, paths: Iterable[Path]) -> None:
        """What is mounted deeper stays."""
        for path in map(real, paths):
            for place, mount in list(self._at.items()):
                if mount.source and mount.kind != "--symlink" and mount.source in path.parents and path.exists():
                    seen = place / path.relative_to(mount.source)
                    if self._around(seen) == place:
                        self._at[seen] = Mount("--tmpfs") if path.is_dir() else Mount("--ro-bind", Path(os.devnull))

    def shows(self, path: Path, *, write: bool = False) -> bool:
        """The machine's own `path` is there."""
        outer = self._around(path)
        return self._is_own_place(outer) and (self._at[outer].kind == "--bind" or not write)

    def arguments(self) -> list[str]:
        words: list[str] = []
        for place in sorted(self._at, key=lambda place: len(place.parts)):
            mount = self._at[place]
            words += [mount.kind, *([str(mount.source)] if mount.source else []), str(place)]
        return words

    def clear_ways(self, folder: Path) -> None:
        """Remove the links that confined code left on the way to a mount in `folder`. Bubblewrap would follow them."""
        for place in self._at:
            outer = self._around(place.parent)
            if outer in self._at and self._at[outer].source == folder:
                remove_links(folder, place.relative_to(outer))

    def _around(self, path: Path) -> Path:
        return next((place for place in (path, *path.parents) if place in self._at), Path("/"))

    def _is_own_place(self, place: Path) -> bool:
        mount = self._at.get(place, _NOTHING)
        return mount.kind != "--symlink" and mount.source is not None and mount.source == real(place)


def remove_links(folder: Path, relative: Path) -> None:
    for part in (*reversed(relative.parents[:-1]), relative):
        path = folder / part
        if path.is_symlink() or (part != relative and path.is_file()):
            path.unlink()


@cache
def _closed_to_others() -> list[Path]:
    """The machine's own secrets, such as /etc/shadow. Root owns them, and so could read them with no privilege."""
    return list(_unreadable(Path("/etc"))) if os.geteuid() == 0 else []


def _unreadable(folder: Path) -> Iterator[Path]:
    for entry in os.scandir(folder):
        mode = entry.stat(follow_symlinks=False).st_mode
        if not mode & stat.S_IROTH:
            yield Path(entry.path)
        elif stat.S_ISDIR(mode):
            yield from _unreadable(Path(entry.path))
