"""The tables behind the report's figures."""
