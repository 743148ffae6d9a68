"""Sounds that are made by formula, and the signal processing behind the steps."""
