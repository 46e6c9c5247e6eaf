"""The questions about chat: each model's prompt for a conversation, and the chat formats."""
