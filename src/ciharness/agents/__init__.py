"""The programs that write: Claude Code, Codex, any command, or a recording."""
