"""Feature ids in the names of tests, and in people's words."""

import re

# REQ-01, req_01 and Req01 name a feature; the `fe_01` in `safe_01` does not.
FEATURE_IN_NAME = re.compile(r"(?:(?<![A-Za-z])(?i:req|fe)|(?<=[a-z])(?:Req|REQ|Fe|FE))[-_ ]?([0-9]{1,6})")


def features_named(text: str) -> list[str]:
    return [f"{'REQ' if match[0][0] in 'rR' else 'FE'}-{int(match[1]):02}" for match in FEATURE_IN_NAME.finditer(text)]


def is_named_after(test: str, feature: str) -> bool:
    if features_named(feature):
        return features_named(feature)[0] in features_named(test)
    return feature.casefold() in test.casefold()
