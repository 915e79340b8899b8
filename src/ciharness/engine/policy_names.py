"""A policy under nearly the right name is refused, since its caps would otherwise be ignored in silence."""

import re
from collections.abc import Collection

from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.policy import POLICY_FILE

NEAR_MISS = re.compile(
    r"(?:\.?github/)?\.?ci[-_ ]?harness(?:[-_.](?:policy|config))?(?:\.ya?ml){1,2}(?:\.txt)?\s*", re.IGNORECASE
)


def refuse_near_misses(paths: Collection[str]) -> None:
    """`paths` holds at least the files in the repository's root and in its `.github`."""
    for path in sorted(paths):
        # Beside a real policy, a file in the root is more likely something else, such as an app file.
        if path != POLICY_FILE and NEAR_MISS.fullmatch(path) and ("/" in path or POLICY_FILE not in paths):
            raise BadInput(message("policy.near_miss", path=path, file=POLICY_FILE), message("policy.rename"))
