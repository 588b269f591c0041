"""Measures lobbyd beside its peers on loopback. docs/performance.md has the method."""
