"""An answer's HTML as faithful Markdown. Nothing here knows any site.

`outline` walks the page's markup and keeps only its structure, with help from `code`, `formulas`
and `citations`. What `leftovers` finds to have no text form leaves a note. `inline` writes each
paragraph, and `layout` puts the blocks together.
"""

from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.convert import Rendered, to_markdown
from cdpchat_drivers.markdown.saved_page import SavedAnswer, read_error_page, read_saved_page

__all__ = [
    "Citations",
    "Rendered",
    "SavedAnswer",
    "read_error_page",
    "read_saved_page",
    "to_markdown",
]
