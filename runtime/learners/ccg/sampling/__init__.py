"""The engine's sampler on signs, with the moves that its burn-in needs."""
