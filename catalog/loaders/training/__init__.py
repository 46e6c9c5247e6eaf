"""Makes the rows of a dataset into ids, as TRL's trainers do."""
