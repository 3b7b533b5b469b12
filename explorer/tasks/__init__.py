"""Task state, its snapshots, and the failure trace."""
