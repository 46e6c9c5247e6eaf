"""What each loader goes by, besides tokens and merges, when it turns a text into ids.

Equal specs are taken as proof, so a spec holds whatever is not known to be harmless.
"""

from catalog.loaders.encoding.spec import specs_of
from catalog.loaders.transformers import Loading, converting_key, loadings_of

__all__ = ["Loading", "converting_key", "loadings_of", "specs_of"]
