"""What a chat template writes. `prompts` renders a conversation, and `probed` the fixed probes."""
