"""The names by which a repository's own files and ciharness find each other."""

BUILD_WORKFLOW = "ciharness.yml"
WAKE_WORKFLOW = "ciharness-wake.yml"
RULESET_FILE = ".github/ciharness-ruleset.json"

START_LABEL = "ciharness"
START_TITLE = "[ciharness]"
FORM_HEADING = "Requirement / 需求"
"""The issue form is known by either of these two, since people often type over the title."""

APP_SECRETS = "CIHARNESS_APP_SECRETS"
"""One secret that holds the app's, since a called workflow must declare each by name."""

HALTED_LABEL = "ciharness:halted"
REQUIRED_STATUS = "ciharness"
WORKFLOW_BOT = "github-actions[bot]"
