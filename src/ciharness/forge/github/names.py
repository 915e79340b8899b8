"""The names by which a repository's own files and ciharness find each other."""

BUILD_WORKFLOW = "ciharness.yml"
WAKE_WORKFLOW = "ciharness-wake.yml"
RULESET_FILE = ".github/ciharness-ruleset.json"

START_LABEL = "ciharness"
START_TITLE = "[ciharness]"
"""An issue form can apply only a label that exists already, so it marks the title too."""
FORM_HEADING = "Requirement / 需求"

HALTED_LABEL = "ciharness:halted"
REQUIRED_STATUS = "ciharness"
WORKFLOW_BOT = "github-actions[bot]"

PULLS_SETTING = "Turn on “Allow GitHub Actions to create and approve pull requests” under Settings → Actions → General."
