"""Find graphical symbols and handwritten words by example.

The names listed in `__init__.pyi` load on first use, so that the command and the window start quickly.
"""

import lazy_loader

from symbrowser.core.version import VERSION as __version__  # noqa: F401, N811

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
