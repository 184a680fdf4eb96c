"""Point-in-time features: each builder reads team state, then updates it."""
