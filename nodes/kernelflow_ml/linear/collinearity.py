"""Finding the terms that the earlier ones do not already give."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.linear.design import Design

# A mix of columns of length 1 is taken for 0 if its squared length is less: sums of products
# are only so exact.
_NEGLIGIBLE = 1e-12


def independent_terms(design: Design, penalties: Floats) -> tuple[Indices, Floats]:
    """Those terms, and R with RᵀR = (XᵀWX + diag(penalties))⁻¹ for them, and 0 for the others.

    This is Gram–Schmidt on the products, passing over each term of which nothing is left.
    """
    usable = design.usable
    products = design.products[np.ix_(usable, usable)] + np.diag(penalties[usable])
    lengths = np.sqrt(products.diagonal())
    products /= np.outer(lengths, lengths)
    root = np.zeros_like(products)
    kept = np.zeros(len(usable), bool)
    for term in range(len(usable)):
        design.report()
        earlier = root[:term, :term]
        shares = earlier @ products[term, :term]
        mix, left = np.append(-shares @ earlier, 1), 1 - shares @ shares
        if left > _NEGLIGIBLE * (mix @ mix):
            kept[term], root[term, : term + 1] = True, mix / np.sqrt(left)
    whole = np.zeros((kept.sum(), design.terms.count))
    whole[:, usable] = root[kept] / lengths
    return usable[kept], whole
