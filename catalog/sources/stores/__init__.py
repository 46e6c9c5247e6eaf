"""Folders that another program manages: the Hugging Face cache and Ollama's store."""
