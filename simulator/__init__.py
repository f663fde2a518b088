"""Cliffwalk: watch reinforcement learning happen. Scripts and notebooks use `simulator.api`."""

__version__ = "2.0.0"
