"""Point-in-time features: each builder reads team state, then updates it."""

import lazy_loader

# `__init__.pyi` lists the public names, which load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
