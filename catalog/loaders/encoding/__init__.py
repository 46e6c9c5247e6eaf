"""Works out how each loader turns a text into ids, and writes that down as an encoding spec."""
