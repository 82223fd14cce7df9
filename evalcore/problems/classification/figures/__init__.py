"""The figures of classes."""
