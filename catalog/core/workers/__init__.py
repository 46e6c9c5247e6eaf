"""Work that is done in other processes, so that it uses every core and may die alone."""
