"""Tables that add to a source's matches (`[[data.join]]`), and how their rows find them."""
