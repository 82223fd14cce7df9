"""Where jobs run, and the cache that spares running them twice."""
