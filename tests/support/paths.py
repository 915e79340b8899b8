from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def cache_dir(name):
    """A folder that git ignores and that outlives a test run, for what tests install."""
    folder = ROOT / ".tools" / "cache" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
