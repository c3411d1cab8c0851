"""Other people's data: where it comes from, and its conversion to our conventions."""
