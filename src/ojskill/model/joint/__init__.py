"""The joint model: every difficulty and every skill at once. docs/joint-model.md explains it."""
