"""Cross-validation for SVMs: a search over C and gamma, and leave-one-out."""

from labsupport.selection.grid import GridSearchResult, grid_search
from labsupport.selection.left_out import leave_one_out

__all__ = ["GridSearchResult", "grid_search", "leave_one_out"]
