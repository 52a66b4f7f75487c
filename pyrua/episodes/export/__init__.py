"""Exports of a run: a dataset, a controller or an MCAP file."""
