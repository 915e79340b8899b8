"""The cap on each loop. Reaching one is a halt."""

REVIEW_ROUNDS = 10
OPEN_REVIEW_ROUNDS = 5
"""After this many, only open findings and the lines of the last fix can block."""
GATE_ROUNDS = 3
TEST_FIXES = 3
ENVIRONMENT_ATTEMPTS = 2
FAILED_ATTEMPTS = 3
HANDBACKS = 5
"""Conflicts, refused paths and handovers that one patch may meet."""
UNPROVED_FIXES = 1
"""Fixes for a gate that could not prove a feature."""
SCENARIO_DRAFTS = 3
"""Tries at the scenarios of one criterion."""
CRITERIA_A_CALL = 20
"""For the scenario writer, whose answer must fit a model's output."""
SCENARIO_CORRECTIONS = 2
"""Times that the judge may correct one scenario."""
SMALL_CRITERIA = 5
SMALL_PLANNED_FILES = 12
"""What a plan may hold and still take the short path."""
SMALL_PATCH_FILES = 30
"""Tests included. A larger patch sends its build down the full path."""
SWEEPS = 3
REJECTIONS = 3
CLAIM_ADOPTIONS = 1
"""Runs that may try to publish a claim after the one that made it."""
JOBS_A_WAVE = 256
GREEN_RUNS_KEPT = 2
"""The newest green gate runs that a feature remembers, beside its first and all that were not green."""
