"""Whose a file or a test is."""

from ciharness.model.feature_ids import features_named, is_named_after
from ciharness.model.job import Side
from ciharness.model.paths import among, within
from ciharness.model.state import BuildState, Layout
from ciharness.model.work_item import Feature, WorkItem


def owns(feature: Feature, path: str) -> bool:
    return among(path, feature.sources) or path in feature.files


def owner_of_file(state: BuildState, path: str) -> Feature | None:
    """The newest feature that declares the file, else the newest that changed it."""
    features = list(reversed(state.features.values()))
    declared = (feature for feature in features if among(path, feature.sources))
    return next(declared, None) or next((feature for feature in features if path in feature.files), None)


def first_named(state: BuildState, text: str) -> Feature | None:
    """The first feature under way that a test's name or a person's words mention."""
    named = (state.features.get(name) for name in features_named(text))
    return next((feature for feature in named if feature and feature.developed), None)


def is_test_of(feature: Feature, test: str) -> bool:
    return not feature.crawled and is_named_after(test, feature.id)


def own_side(item: WorkItem) -> Side:
    if isinstance(item, Feature):
        return "app" if item.crawled else "frontend" if item.frontend else "backend"
    return "frontend" if item.id == "skeleton" else "app"


def backend_folders(layout: Layout) -> list[str]:
    return [folder for folder in (layout.backend, *layout.backend_extras, layout.migrations) if folder]


def side_of(layout: Layout, path: str) -> Side | None:
    """None for a file that either side may change."""
    if within(path, layout.frontend) and not within(layout.backend or "", layout.frontend):
        return "frontend"
    return "backend" if any(within(path, folder) for folder in backend_folders(layout)) else None
