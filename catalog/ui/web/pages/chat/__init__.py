"""The page on which one conversation gives many models' prompts."""
