"""Scenes of what rules 2 added."""
