"""Works out reverts, rewinds and undos, and writes them."""
