"""The graph of array operations, which every call goes through: run at once, or recorded."""
