"""What a run keeps: the project on disk, its snapshots and its journal."""
