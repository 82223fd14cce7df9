"""Run folders on disk, or in a remote store."""
