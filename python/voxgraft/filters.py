"""A function for each filter. A wheel has their stubs in filters.pyi."""

from . import _functions

globals().update(_functions.all_functions())
