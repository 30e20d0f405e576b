"""The default model: the joint model finds the difficulties, and then the tracker rates people against them."""
