"""The joint model: every difficulty and every skill at once. docs/models/joint.md explains it."""
