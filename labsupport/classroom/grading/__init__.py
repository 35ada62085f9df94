"""Mark a class's notebooks.

`batch` drives it: `submissions` finds the files, `program` picks the statements that an answer
needs, `marking` has a `worker` run them under the limits of `process`, and `grades`, `pages` and
`gradebook` write the results.
"""


class Ungradable(Exception):
    """A submission that gets no mark, not even 0. The text is the cause."""
