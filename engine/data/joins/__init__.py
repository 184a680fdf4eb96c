"""Tables that add to a source's matches: `[[data.join]]`."""
