"""Bytes to lines and records, and writes that finish or leave nothing."""
