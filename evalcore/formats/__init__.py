"""The stored documents, and all that opens an older one."""
