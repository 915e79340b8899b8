"""The rules of a build, as pure functions: no clock, no random source, no I/O."""
